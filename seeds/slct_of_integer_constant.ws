// warpsmith corpus entry: 2
// title: ptxas -O1: slct.s32 takes a constant selector for a float
// id: 0fde776440
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// passes: 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.5.79
// needs: slct.s32.s32+constant
// levels: -O1 -O2 -O3
// expected: 00000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: s32
  slct.s32.s32 v0, 1, 0, 0x80000000
  store out[0], v0
}

inputs {
  thread 00000000000000000000000000000000
}
