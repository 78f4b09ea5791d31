// warpsmith corpus entry: 2
// title: ptxas -O1: the low word of a guarded min.f64 comes from the wrong operand
// id: 12746d277c
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51 as ptxas crash, 13.5.37
// fails on sm_90: 13.2.51 as ptxas crash
// passes on sm_80 sm_86 sm_89 sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// fails on sm_90 sm_90a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.5.79
// message: error
// needs: mov.b64+result setp.eq.f64+source setp.eq.f64+result and.pred+source min.f64+source
// levels: -O1
// note: CUDA C++ with no inline PTX reaches it.
// expected: 01000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build cuda sm_90a -O1

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: u64
  param v2: f64
  var v3: f64
  var v4: u32
  load v0, in[0]
  pack.b64.b32 v1, 1, v0
  min.f64 v3, v1, v2
  unpack.lo.b32.b64 v4, v3
  store out[0], v4
}

inputs {
  param 0x0
  thread 00a068c0000000000000000000000000
}
