// warpsmith corpus entry: 2
// title: ptxas, any level: sub.rn.f16 then cvt.s8.s16 then st.b8 converts the half in place of taking its low byte
// id: d99a4d7c22
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88
// passes: 13.2.51, 13.5.37
// fails on sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88
// passes on sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.1.115, 13.2.51, 13.5.79
// needs: sub.f16+result st.global.u8+source
// levels: -O0 -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 01a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build cuda sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f16
  var v1: u8
  sub.rn.f16 v0, 0, 1
  cvt.s8.s16 v1, v0
  store out[0], v1
}

inputs {
  thread 00000000000000000000000000000000
}
