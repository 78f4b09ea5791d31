// warpsmith corpus entry: 2
// title: ptxas, any level: sub.sat.s32 of zero and the least integer does not saturate
// id: 1127dbceba
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86
// passes: 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: sub.sat.s32+constant
// levels: -O0 -O1 -O2 -O3
// expected: ffffff7fa5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: s32
  sub.sat.s32 v0, 0, 0x80000000
  hide.b32 v0, v0
  store out[0], v0
}

inputs {
  thread 00000000000000000000000000000000
}
