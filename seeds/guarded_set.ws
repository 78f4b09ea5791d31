// warpsmith corpus entry: 2
// title: ptxas, any level: guarded set.eq.f32.s32 writes its result under a false guard
// id: a17fc96591
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: set.eq.f32.s32+guard
// levels: -O0 -O1 -O2 -O3
// expected: 01000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f32
  var v1: pred
  mov.b32 v0, 1
  @v1 set.eq.f32.s32 v0, 0, 0
  store out[0], v0
}

inputs {
  thread 00000000000000000000000000000000
}
