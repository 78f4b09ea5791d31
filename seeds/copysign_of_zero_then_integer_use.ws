// warpsmith corpus entry: 2
// title: ptxas -O1: copysign.f32 then copysign.f32 with a constant gets the upper half wrong
// id: 76e8b015c4
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// passes: 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a by interpreter: 13.5.79
// passes on sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: ld.global.f32+result copysign.f32+source+result mov.b32+source+result and.b32+source+constant
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 000000cfa5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build cuda sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f32
  var v1: f32
  var v2: f32
  var v3: f32
  load v0, in[0]
  copysign.f32 v1, v0, v0
  copysign.f32 v2, v1, 0
  cvt.rn.f32.s32 v3, v2
  store out[0], v3
}

inputs {
  thread 5dfa82bf000000000000000000000000
}
