// warpsmith corpus entry: 2
// title: ptxas -O1: add.s32 then sub.sat.s32 is folded to the wrong constant
// id: edfb76ac08
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// passes: 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.5.79
// needs: ld.global.b32+result add.s32+source+result sub.sat.s32+source
// also needs: add.s32+constant+result sub.sat.s32+source+constant
// levels: -O1 -O2 -O3
// expected: ffffff7fa5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: u32
  var v2: s32
  load v0, in[0]
  add.s32 v1, 0x6dffedfe, v0
  sub.sat.s32 v2, v0, v1
  store out[0], v2
}

inputs {
  thread 00240024000000000000000000000000
}
