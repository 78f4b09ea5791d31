// warpsmith corpus entry: 2
// title: ptxas -O1: neg.s32 of the least value then cvt.sat.s8.s32 saturates to the wrong bound
// id: 0e82548815
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: neg.s32+result cvt.sat.s8.s32+source
// also needs: abs.s16+result cvt.sat.s8.s16+source
// also needs: mul.lo.s32+constant+result cvt.sat.u64.s32+source
// also needs: cnot.b32+result cvt.sat.s16.u32+source
// levels: -O1 -O2 -O3
// expected: 80a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: s32
  var v2: s8
  load v0, in[0]
  neg.s32 v1, v0
  cvt.sat.s8.s32 v2, v1
  store out[0], v2
}

inputs {
  thread 00000080000000000000000000000000
}
