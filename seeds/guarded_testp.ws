// warpsmith corpus entry: 2
// title: ptxas, any level: a guarded testp, set or video instruction writes its result under a false guard
// id: c922f85ac3
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: testp.finite.f32+guard
// also needs: set.eq.f32.s32+guard
// also needs: vsub4.u32.u32.u32.add+guard
// levels: -O0 -O1 -O2 -O3
// expected: 00000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: pred
  var v1: f16x2
  @v0 testp.finite.f32 v0, 0
  @!v0 store out[0], v1
}

inputs {
  thread 00000000000000000000000000000000
}
