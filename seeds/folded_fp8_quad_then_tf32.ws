// warpsmith corpus entry: 2
// title: ptxas -O1: four constant fp8 values then cvt.rn.satfinite.tf32.f32 are an internal error
// id: 16b95c78d3
// verdict: ptxas crash
// fails: 13.2.51, 13.5.37, 13.5.79
// passes: 12.9.86, 13.0.88, 13.1.115
// passes on sm_100a sm_103a: 13.5.79
// fails on sm_121a: 13.5.79
// passes on sm_100a sm_103a by interpreter: 13.0.88, 13.5.79
// passes on sm_121a by interpreter: 13.0.88
// message: error
// needs: mov.b32+constant+result mov.b32+constant+result mov.b32+constant+result mov.b32+constant+result cvt.rn.satfinite.e4m3x2.f32+source+result cvt.rn.satfinite.e4m3x2.f32+source+result mov.b32+source+result cvt.rn.satfinite.tf32.f32+source+result st.global.b32+source
// levels: -O1 -O2 -O3
// expected: ????0000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_120a -O3

kernel threads 1 in 16 out 16 {
  var v0: e4m3x4
  var v1: u32
  cast.e4m3x4.f32 v0, 0, 0, 0, 1
  cvt.rn.satfinite.tf32.f32 v1, v0
  store out[0], v1
}

inputs {
  thread 00000000000000000000000000000000
}
