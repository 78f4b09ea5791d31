// warpsmith corpus entry: 2
// title: ptxas -O1: add.s32 with a constant then add.sat.s32 does not saturate
// id: 878ce5d594
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: add.s32+constant+result add.sat.s32+source+constant
// levels: -O1 -O2 -O3
// expected: 00000080a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: s32
  load v0, in[0]
  add.s32 v0, v0, 0x7fffffff
  add.sat.s32 v1, v0, 0x80000001
  store out[0], v1
}

inputs {
  thread 20000000000000000000000000000000
}
