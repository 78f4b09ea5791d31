// warpsmith corpus entry: 2
// title: front end -O3: x >= 0 ? x : 0 turns -0 into +0, for Blackwell
// id: 373ee7e668
// verdict: front end wrong code
// fails: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.37, 13.5.79
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a by interpreter: 13.0.88, 13.5.79
// fails on sm_100a sm_103a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: slct.b32.f32+constant+result st.b32+source st.b32+source
// levels: -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 0000000000000080a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build cuda sm_120a -O3

kernel threads 1 in 16 out 16 {
  var v0: f32[2]
  var v1: f32[2]
  load v0[0], in[0]
  load v0[1], in[4]
  slct.b32.f32<2> v1[0:1], v0[0:1], 0, v0[1]
  store out[0], v1[0]
  store out[4], v1[1]
}

inputs {
  thread 00000000000000800000000000000000
}
