// warpsmith corpus entry: 2
// title: ptxas -O1: cvt.sat.s16.s32 then cvt.sat.f32.f16 loses .sat
// id: 10fae99da3
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: cvt.sat.s16.s32+result cvt.sat.f32.f16+source
// levels: -O1 -O2 -O3
// expected: 00000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: ue8m0x4
  var v1: u16
  var v2: f32
  load v0, in[0]
  cvt.sat.s16.s32 v1, v0
  cvt.sat.f32.f16 v2, v1
  store out[0], v2
}

inputs {
  thread 0000bd7c000000000000000000000000
}
