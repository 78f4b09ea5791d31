// warpsmith corpus entry: 2
// title: CuTe DSL: a vector of u8 is taken for signed on its way to bf16
// verdict: front end wrong code
// fails: cute-4.4.2, cute-4.5.1, cute-4.6.0, cute-4.6.2
// passes: cute-4.9.0, cute-4.9.0-cu13
// fails on sm_80 sm_86 sm_89 sm_90 sm_100a sm_103a sm_120a sm_121a by interpreter: cute-4.6.2
// needs: cvt.rn.f32.u8 cvt.rn.bf16.f32
// levels: -G -O3
// expected: 6843a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build cute sm_90a -O3 --fmad=true

kernel threads 1 in 16 out 16 {
  var v0: u8[2]
  var v1: bf16[2]
  load v0[0], in[0]
  cast.bf16.u8<2> v1[0:1], v0[0:1]
  store out[0], v1[0]
}

inputs {
  thread e8000000000000000000000000000000
}
