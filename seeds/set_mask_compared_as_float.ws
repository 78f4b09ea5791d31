// warpsmith corpus entry: 2
// title: ptxas -O1: the -1 that set gives is not taken for a NaN by setp.ne.f32
// id: 2f83a9a5c0
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: set.eq.and.u32.u32+result setp.ne.f32+source+constant
// also needs: selp.u32+constant+result setp.ne.s32+source+constant selp.u16+constant+result cvt.rni.s16.bf16+source
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: unchanged
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  param v0: u32
  var v1: s32
  var v2: pred
  set.eq.and.u32.u32 v1, v0, 0, 1
  setp.ne.f32 v2, v1, 0
  @v2 store out[0], v0
}

inputs {
  param 0x0
  thread 00000000000000000000000000000000
}
