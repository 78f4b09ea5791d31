// warpsmith corpus entry: 2
// title: CuTe DSL: an integer cast to a float and then to fp8 keeps its bits
// verdict: front end wrong code
// fails: cute-4.6.0, cute-4.6.2, cute-4.9.0, cute-4.9.0-cu13
// fails on sm_89 sm_90 sm_100a sm_103a sm_120a sm_121a by interpreter: cute-4.6.2
// needs: cvt.rn.f32.s8 cvt.rn.bf16.f32 cvt.f32.bf16 cvt.rn.satfinite.e4m3x2.f32
// levels: -G -O3
// expected: 58a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build cute sm_90a -O3 --fmad=true

kernel threads 1 in 16 out 16 {
  var v0: u8
  var v1: bf16
  var v2: e4m3
  load v0, in[0]
  cast.bf16.s8 v1, v0
  cast.e4m3.bf16 v2, v1
  store out[0], v2
}

inputs {
  thread 10000000000000000000000000000000
}
