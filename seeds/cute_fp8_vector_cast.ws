// warpsmith corpus entry: 2
// title: CuTe DSL: a cast of two f32 to fp8 as one vector is dropped
// verdict: front end wrong code
// fails: cute-4.6.0
// passes: cute-4.6.2, cute-4.9.0, cute-4.9.0-cu13
// fails on sm_89: cute-4.6.2 as front end crash
// passes on sm_90 sm_100a sm_103a sm_120a sm_121a by interpreter: cute-4.6.2
// expected: 00a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build cute sm_90a -O3 --fmad=true

kernel threads 1 in 16 out 16 {
  var v0: f32[3]
  var v1: e5m2[2]
  cast.e4m3.f32<2> v1[0:1], v0[0:2]
  store out[0], v1[1]
}

inputs {
  thread 00000000000000000000000000000000
}
