// warpsmith corpus entry: 2
// title: ptxas -O1: neg.f32 of zero still equals zero as an integer
// id: 28e46a55cc
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// passes: 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.5.79
// needs: ld.param.u32+result neg.f32+source+result setp.eq.s32+source+constant
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 0000000000000000a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  param v0: u32
  var v1: f32
  var v2: pred
  var v3: f64
  neg.f32 v1, v0
  setp.eq.s32 v2, v1, 0
  selp.b64 v3, 1, 0, v2
  store out[0], v3
}

inputs {
  param 0x0
  thread 00000000000000000000000000000000
}
