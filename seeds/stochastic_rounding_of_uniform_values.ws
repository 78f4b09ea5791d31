// warpsmith corpus entry: 2
// title: ptxas -O1: cvt.rs.f16x2.f32 of uniform values swaps its halves
// id: 948d0ceaab
// verdict: ptxas wrong code
// fails on sm_100a by interpreter: 12.9.86, 13.0.88, 13.2.51, 13.5.37, 13.5.79
// fails on sm_103a by interpreter: 13.0.88, 13.5.79
// needs: ld.param.f32+result mov.b32+constant+result mov.b32+constant+result and.b32+source+result cvt.rs.f16x2.f32+source
// levels: -O1 -O2 -O3
// expected: 550d000000000000a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_100a -O3 isa=8.8

kernel threads 1 in 16 out 16 {
  param v0: f32
  var v1: f16x2
  var v2: u64
  masked.cvt.rs.f16x2.f32 v1, 0, v0, 0
  pack.b64.b32 v2, v1, 0
  store out[0], v2
}

inputs {
  param 0x39aab000
  thread 00000000000000000000000000000000
}
