// warpsmith corpus entry: 2
// title: ptxas -O1: shl.b64 then mov.b64 to parts then cvt.rn.f16x2.e4m3x2 converts the wrong half
// id: 57473041a5
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: shl.b64+constant+result mov.b64+unpacks+source+result mov.b32+unpacks+source+result mov.b16+source+result cvt.rn.f16x2.e4m3x2+source
// levels: -O1 -O2 -O3
// expected: 00000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u64
  var v1: u64
  var v2: e5m2x2[4]
  var v3: f32
  load v0, in[0]
  shl.b64 v1, v0, 32
  recast<4> v2[0:1], v1
  cast.lo.f32.e4m3x2 v3, v2[1]
  store out[0], v3
}

inputs {
  thread 00000000000000000000000000000000
}
