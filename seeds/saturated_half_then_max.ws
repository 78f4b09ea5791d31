// warpsmith corpus entry: 2
// title: ptxas -O1: a sum of halves and a max with zero become one instruction with the wrong .sat or .ftz
// id: f72bb96fd4
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: sub.rn.sat.f16+result mov.b16+constant+result max.NaN.f16+source
// also needs: add.rn.f16+result mov.b16+constant+result max.ftz.NaN.f16+source
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 003ca5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f16
  var v1: f16
  sub.rn.sat.f16 v0, 0, 0xd260
  max.NaN.f16 v1, v0, 0
  store out[0], v1
}

inputs {
  thread 00000000000000000000000000000000
}
