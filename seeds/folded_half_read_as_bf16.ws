// warpsmith corpus entry: 2
// title: ptxas -O1: a folded f16 that cvt.rzi.s32.bf16 reads is rounded to nearest
// id: 1185d54214
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: abs.ftz.f16+result cvt.rzi.s32.bf16+source
// levels: -O1 -O2 -O3
// expected: 33000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f16
  var v1: s32
  abs.ftz.f16 v0, 0x424e
  cvt.rzi.s32.bf16 v1, v0
  store out[0], v1
}

inputs {
  thread 00000000000000000000000000000000
}
