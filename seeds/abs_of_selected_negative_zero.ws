// warpsmith corpus entry: 2
// title: ptxas -O1: selp.f32 with a constant then abs.f32 flips the sign
// id: 3b49ca31dd
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: selp.f32+constant+result abs.f32+source
// levels: -O1 -O2 -O3
// expected: 00000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: pred
  var v1: f32
  var v2: f32
  testp.infinite.f64 v0, 0
  selp.f32 v1, 1, 0x80000000, v0
  abs.f32 v2, v1
  store out[0], v2
}

inputs {
  thread 00000000000000000000000000000000
}
