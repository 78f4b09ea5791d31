// warpsmith corpus entry: 2
// title: ptxas -O1: cvt.rn.bf16.f16 then cvt.rzi.s8.bf16 reads the f16 as a bf16
// id: cadb72f0f0
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: cvt.rn.bf16.f16+result cvt.rzi.s8.bf16+source
// levels: -O1 -O2 -O3
// expected: 06a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: bf16
  var v1: s8
  cast.bf16.e4m3 v0, 76
  cvt.rzi.s8.bf16 v1, v0
  store out[0], v1
}

inputs {
  thread 00000000000000000000000000000000
}
