// warpsmith corpus entry: 2
// title: ptxas -O1: set.eq.f16.f16 of constants then mov.b32 of parts fills both halves
// id: 3edfca79f8
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_90 sm_90a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// fails on sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88
// passes on sm_100a sm_103a sm_120a sm_121a by interpreter: 13.1.115, 13.2.51, 13.5.79
// needs: set.eq.f16.f16+result cvt.u32.u16+source
// levels: -O1 -O2 -O3
// expected: 003c0000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build cuda sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f16
  var v1: u32
  set.eq.f16.f16 v0, 0, 0
  pack.b32.b16 v1, v0, 0
  store out[0], v1
}

inputs {
  thread 00000000000000000000000000000000
}
