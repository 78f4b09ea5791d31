// warpsmith corpus entry: 2
// title: ptxas -O1: an fp8 pair that is packed beside a live value overwrites it
// id: ef63862d3c
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: or.b16+result cvt.rn.satfinite.e4m3x2.f32+result mov.b32+source
// levels: -O1 -O2 -O3
// expected: 0000a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: e4m3
  var v1: u16
  var v2: f32
  var v3: e4m3x2
  var v4: u32
  var v5: s32
  var v6: u16
  var v7: s16
  load v0, in[0]
  pack.b16.b8 v1, 0, v0
  load v2, in[4]
  cvt.rn.satfinite.e4m3x2.f32 v3, 0, v2
  pack.b32.b16 v4, v3, v1
  vmad.s32.s32.s32 v5, v4, 0, 0
  unpack.lo.b16.b32 v6, v5
  add.s16 v7, v1, v6
  store out[0], v7
}

inputs {
  thread 00000000000000c70000000000000000
}
