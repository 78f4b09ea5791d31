// warpsmith corpus entry: 2
// title: ptxas -O1: a select between -0 and 1 or -1 gives +0
// id: 91354d5ac9
// verdict: ptxas wrong code
// fails: 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.2.51, 13.5.79
// needs: setp.ne.f32+result selp.f32+source+constant
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 00000080a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  param v0: u32
  var v1: pred
  var v2: f32
  setp.ne.s32 v1, v0, 1
  selp.f32 v2, 0x80000000, 0xbf800000, v1
  store out[0], v2
}

inputs {
  param 0x0
  thread 00000000000000000000000000000000
}
