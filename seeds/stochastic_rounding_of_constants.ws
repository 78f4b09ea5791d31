// warpsmith corpus entry: 2
// title: ptxas -O1: cvt.rs.f16x2.f32 of uniform values is dropped
// id: 2630e0345c
// verdict: ptxas wrong code
// fails on sm_100a by interpreter: 12.9.86, 13.0.88
// passes on sm_100a by interpreter: 13.2.51, 13.5.79
// fails on sm_103a by interpreter: 12.9.86, 13.0.88
// passes on sm_103a by interpreter: 13.5.79
// needs: mov.b32+constant+result mov.b32+constant+result mov.b32+constant+result and.b32+source+result cvt.rs.f16x2.f32+source
// also needs: ld.param.f32+result mov.b32+constant+result mov.b32+constant+result and.b32+source+result cvt.rs.f16x2.f32+source
// levels: -O1 -O2 -O3
// expected: 00000080a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_100a -O3 isa=8.8

kernel threads 1 in 16 out 16 {
  var v0: f16x2
  var v1: u32
  masked.cvt.rs.f16x2.f32 v0, 0, 0, 0
  table.nc.u32 v1, v0
  store out[0], v1
}

inputs {
  thread 00000000000000000000000000000000
}
