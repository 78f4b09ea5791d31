// warpsmith corpus entry: 2
// title: ptxas -O1: two loaded words, each stored as 16 bits, lose the second
// id: 2ffe6b968d
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86
// passes: 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: ld.global.v2.s32+result cvt.s16.s32+source+result cvt.s16.s32+source+result st.global.b16+source st.global.b16+source
// levels: -O1 -O2 -O3
// expected: 000000000000ca01a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f32
  var v1: s32[2]
  var v2: s16
  var v3: s16
  store out[0], v0
  load<2> v1[0:1], in[0]
  cvt.s16.s32 v2, v1[0]
  cvt.s16.s32 v3, v1[1]
  store out[4], v2
  store out[6], v3
}

inputs {
  thread 00000000ca0100000000000000000000
}
