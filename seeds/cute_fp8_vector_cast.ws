// warpsmith corpus entry: 1
// title: CuTe DSL: a cast of two f32 to fp8 as one vector is dropped
// verdict: front end wrong code
// fails: cute-4.6.0
// passes: cute-4.6.2, cute-4.9.0, cute-4.9.0-cu13
// expected: c0010000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build cute sm_90a -O3 --fmad=true

kernel threads 1 in 16 out 16 {
  var v0: f32[2]
  var v1: e4m3[2]
  var v2: s32
  load v0[1], in[0]
  cast.e4m3.f32<2> v1[0:1], v0[0:1]
  cast.s32.e4m3 v2, v1[1]
  store out[0], v2
}

inputs {
  thread 0000e043000000000000000000000000
}
