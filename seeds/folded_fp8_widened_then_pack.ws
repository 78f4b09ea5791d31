// warpsmith corpus entry: 2
// title: ptxas -O1: cvt.rn.satfinite.e4m3x2.f32 of a constant then cvt.s16.u8 then mov.b32 of parts keeps the upper byte
// id: 9be58ed208
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88
// passes: 13.2.51, 13.5.37
// fails on sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88
// passes on sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.1.115, 13.2.51, 13.5.79
// needs: cvt.rn.satfinite.e4m3x2.f32+result cvt.s16.u8+source+result mov.b32+source
// levels: -O1 -O2 -O3
// expected: 38000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: e4m3
  var v1: s16
  var v2: u32
  cast.e4m3.s8 v0, 1
  cvt.s16.u8 v1, v0
  pack.b32.b16 v2, v1, 0
  store out[0], v2
}

inputs {
  thread 00000000000000000000000000000000
}
