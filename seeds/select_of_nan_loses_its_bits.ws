// warpsmith corpus entry: 2
// title: ptxas -O1: setp.lt.f32 then selp.b32 changes the bits of a NaN
// id: f2c3af5495
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: ld.global.b32+result setp.lt.f32+source+constant+result selp.b32+source+constant
// levels: -O1 -O2 -O3
// expected: ffffffffa5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f32
  var v1: pred
  var v2: f32
  load v0, in[0]
  setp.lt.f32 v1, v0, 0x40000000
  selp.b32 v2, 0x40000000, v0, v1
  hide.b32 v2, v2
  store out[0], v2
}

inputs {
  thread ffffffff000000000000000000000000
}
