// warpsmith corpus entry: 2
// title: ptxas -O1: cvt.rpi.u32.f32 of a subnormal then cvt.rn.f32.u32 then cvt.rni.u32.f32 is folded to the wrong constant
// id: ea5b89383a
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: cvt.rpi.u32.f32+result cvt.rn.f32.u32+source+result cvt.rni.u32.f32+source
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 01000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: f32
  var v2: u32
  cvt.rpi.u32.f32 v0, 1
  cvt.rn.f32.u32 v1, v0
  cvt.rni.u32.f32 v2, v1
  store out[0], v2
}

inputs {
  thread 00000000000000000000000000000000
}
