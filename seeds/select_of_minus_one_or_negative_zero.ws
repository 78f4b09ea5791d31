// warpsmith corpus entry: 2
// title: ptxas -O1: a select between -1.0 and -0.0 gives +0.0
// id: 93990fa6d3
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: mov.u32+result mov.u32+source+result setp.ne.s32+source+result selp.f32+source+constant
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 00000080a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  tid v0: u32
  var v1: pred
  var v2: f32
  setp.ne.s32 v1, 0, v0
  selp.f32 v2, 0xbf800000, 0x80000000, v1
  store out[0], v2
}

inputs {
  thread 00000000000000000000000000000000
}
