// warpsmith corpus entry: 2
// title: ptxas -O1: cvt.rni.u64.f16 of a NaN then cvt.sat.u32.u64 becomes one 32-bit conversion
// id: 1be43386e5
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: cvt.rni.u64.f16+result cvt.sat.u32.u64+source
// levels: -O1 -O2 -O3
// expected: ffffffffa5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u64
  var v1: u32
  cvt.rni.u64.f16 v0, 0x7fff
  cvt.sat.u32.u64 v1, v0
  store out[0], v1
}

inputs {
  thread 00000000000000000000000000000000
}
