// warpsmith corpus entry: 2
// title: ptxas, any level: mov.f32 then shl.b64 shifts by the wrong amount
// id: 98c02c1447
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: mov.f32+result shl.b64+source
// levels: -O0 -O1 -O2 -O3
// expected: 0200000000000000a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f32
  var v1: u64
  mov.f32 v0, 1
  shl.b64 v1, 1, v0
  store out[0], v1
}

inputs {
  thread 00000000000000000000000000000000
}
