// warpsmith corpus entry: 1
// title: CuTe DSL: widening a vector of two fp8 does not compile
// verdict: front end crash
// fails: cute-4.6.0
// passes: cute-4.6.2, cute-4.9.0, cute-4.9.0-cu13
// message: error Invalid bitcast
// expected: unchanged
// expected: unchanged

warpsmith 2
build cute sm_90a -O3 --fmad=true

kernel threads 1 in 16 out 16 {
  var v0: e5m2[2]
  var v1: f16[2]
  cast.f16.e4m3<2> v1[0:1], v0[0:1]
}

inputs {
  thread 00000000000000000000000000000000
}
