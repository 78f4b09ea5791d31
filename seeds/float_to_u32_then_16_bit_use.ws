// warpsmith corpus entry: 2
// title: ptxas -O1: cvt.rni.u32.f32 then shr.s16 shifts by the wrong amount
// id: f720ac02ec
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: cvt.rni.u32.f32+result shr.s16+source
// levels: -O1 -O2 -O3
// expected: 0100a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f32
  var v1: u32
  var v2: s16
  load v0, in[0]
  cvt.rni.u32.f32 v1, v0
  shr.s16 v2, 1, v1
  store out[0], v2
}

inputs {
  thread 000000c0000000000000000000000000
}
