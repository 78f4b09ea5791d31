// warpsmith corpus entry: 2
// title: ptxas -O1: abs.s16 of the least value does not wrap before mul.hi.s16
// id: dab946e4da
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// passes: 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.5.79
// needs: abs.s16+result mul.hi.s16+source
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: ffffa5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: s16
  var v1: s16
  var v2: s16
  load v0, in[0]
  abs.s16 v1, v0
  mul.hi.s16 v2, v1, 1
  store out[0], v2
}

inputs {
  thread 00800000000000000000000000000000
}
