// warpsmith corpus entry: 2
// title: ptxas -O1: cvt.rn.satfinite.e5m2x2.f16x2 with a constant then setp.eq.f32 lets bits of an address into its result
// id: 18c484d56a
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_89 sm_90 sm_90a sm_100a sm_103a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// passes on sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: mov.b32+constant+result cvt.rn.satfinite.e5m2x2.f16x2+result cvt.rn.satfinite.e5m2x2.f16x2+source+result mov.b32+source
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 00000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: e5m2x4
  var v1: pred
  cast.e5m2x4.f16x2 v0, 1, 0
  setp.eq.f32 v1, 0, v0
  if v1 {
    cast.e5m2x4.f16x2 v0, 1, 1
  }
  store out[0], v0
}

inputs {
  thread 00000000000000000000000000000000
}
