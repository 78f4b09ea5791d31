// warpsmith corpus entry: 2
// title: ptxas -O1: one fp8 pair in both halves of a word leaves the upper half wrong
// id: f158437f92
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86
// passes: 13.0.88, 13.2.51, 13.5.37
// fails on sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86
// passes on sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: ld.global.b32+result mov.b32+unpacks+source+result cvt.f32.bf16+source+result cvt.f32.bf16+source+result cvt.rn.satfinite.e5m2x2.f32+source+result mov.b32+unpacks+source+result cvt.f32.bf16+source+result cvt.f32.bf16+source+result cvt.rn.satfinite.e5m2x2.f32+source st.global.v2.b16+source
// levels: -O1 -O2 -O3
// expected: 00000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: bf16x2
  var v1: e5m2x2[2]
  load<1> v0, in[0]
  cast.e5m2x2.bf16x2 v1[0], v0
  cast.e5m2x2.bf16x2 v1[1], v0
  store<2> out[0], v1[0:1]
}

inputs {
  thread 00000000000000000000000000000000
}
