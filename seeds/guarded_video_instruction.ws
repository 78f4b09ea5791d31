// warpsmith corpus entry: 2
// title: ptxas, any level: guarded vsub4 with .add writes its result under a false guard
// id: 8dabd9bdae
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: vsub4.u32.u32.u32.add+guard
// levels: -O0 -O1 -O2 -O3
// expected: 00000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: pred
  var v1: u32
  @v0 vsub4.u32.u32.u32.add v1, 1, 0, 0
  store out[0], v1
}

inputs {
  thread 00000000000000000000000000000000
}
