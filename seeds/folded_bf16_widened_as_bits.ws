// warpsmith corpus entry: 2
// title: ptxas -O1: a folded bf16 whose bits are widened and read as an f32 keeps its value
// id: e7f434541f
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: cvt.rz.bf16.f32+result cvt.s32.u16+source+result cvt.rzi.s16.f32+source
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 0000a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: bf16
  var v1: u32
  var v2: u16
  cvt.rz.bf16.f32 v0, 0x3f800000
  cvt.s32.u16 v1, v0
  cvt.rzi.s16.f32 v2, v1
  store out[0], v2
}

inputs {
  thread 00000000000000000000000000000000
}
