// warpsmith corpus entry: 2
// title: ptxas, any level: the low byte of mul.rn.f16, packed beside a constant byte, overwrites it
// id: e5bd4b3978
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// passes: 13.5.79
// fails on sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88
// passes on sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.5.79
// needs: mul.f16+result st.global.v2.u8+source
// levels: -O0 -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 0100a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build cuda sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f16
  var v1: u8[2]
  var v2: u8[2]
  mul.rn.f16 v0, 0, 0
  recast<2> v1[0:1], v0
  mov.u8 v2[0], 1
  mov.u8 v2[1], v1[0]
  store<2> out[0], v2[0:1]
}

inputs {
  thread 00000000000000000000000000000000
}
