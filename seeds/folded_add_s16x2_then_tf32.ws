// warpsmith corpus entry: 2
// title: ptxas -O1: add.s16x2 then cvt.rn.tf32.f32 gets the upper half wrong
// id: 0b8a9cd0fb
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: add.s16x2+result cvt.rn.tf32.f32+source
// levels: -O1 -O2 -O3
// expected: ????d005a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: u32
  add.s16x2 v0, 0, 0x5d0000e
  cvt.rn.tf32.f32 v1, v0
  store out[0], v1
}

inputs {
  thread 00000000000000000000000000000000
}
