// warpsmith corpus entry: 2
// title: ptxas, any level: shr.s16 by a large constant is folded to the wrong constant
// id: 448aea6465
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: shr.s16+constant
// levels: -O0 -O1 -O2 -O3
// expected: 0000a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u16
  shr.s16 v0, 1, 0xff800000
  store out[0], v0
}

inputs {
  thread 00000000000000000000000000000000
}
