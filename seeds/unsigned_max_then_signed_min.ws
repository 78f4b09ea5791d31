// warpsmith corpus entry: 2
// title: ptxas -O1: max.u32 with a constant then min.s32 (in loop) gives a wrong result
// id: 54bff20bec
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// passes: 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.5.79
// needs: max.u32+constant+result min.s32+source+constant
// levels: -O1 -O2 -O3
// expected: fcffffffa5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: u32
  var v2: s32
  loop 2 {
    max.u32 v1, v0, 0
    min.s32 v2, v1, 0
    add.s32 v0, 0xfffffffe, v2
  }
  store out[0], v0
}

inputs {
  thread 00000000000000000000000000000000
}
