// warpsmith corpus entry: 2
// title: ptxas -O1: neg.bf16x2 then max.f16x2 with zero take the maximum as bf16
// id: 5d00f726a1
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: neg.bf16x2+result mov.b32+constant+result max.NaN.f16x2+source
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// note: With max.ftz, the instruction becomes one that an H100 takes for illegal.
// expected: ????0000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: bf16x2
  var v1: f16x2
  neg.bf16x2 v0, 0x3f007f80
  max.NaN.f16x2 v1, 0, v0
  store out[0], v1
}

inputs {
  thread 00000000000000000000000000000000
}
