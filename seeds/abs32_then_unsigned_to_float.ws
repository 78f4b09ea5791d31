// warpsmith corpus entry: 2
// title: ptxas -O1: abs.s32 of the least value then cvt.rn.f32.u32 gives a negative float
// id: 7fdf195ea1
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: abs.s32+result cvt.rn.f32.u32+source
// also needs: abs.s16+result cvt.rn.f32.u16+source
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 0000004fa5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: bf16x2
  var v1: u32
  var v2: f32
  load v0, in[0]
  abs.s32 v1, v0
  cvt.rn.f32.u32 v2, v1
  store out[0], v2
}

inputs {
  thread 00000080000000000000000000000000
}
