// warpsmith corpus entry: 2
// title: ptxas -O1: mov.b32 of parts with a constant then fma.rn.f16x2 gets the upper half wrong
// id: 59f7cef0c3
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// passes: 13.5.37
// passes on sm_80 by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// fails on sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51
// passes on sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.5.79
// needs: mov.b16+constant+result mov.b32+source+result fma.rn.f16x2+source
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 00006d2ea5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f16
  var v1: f16x2
  load v0, in[0]
  pack.b32.b16 v1, v0, 0xb512
  fma.rn.f16x2 v1, v1, v1, 0
  store out[0], v1
}

inputs {
  thread 00000000000000000000000000000000
}
