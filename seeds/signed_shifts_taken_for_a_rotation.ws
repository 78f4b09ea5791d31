// warpsmith corpus entry: 2
// title: ptxas -O1: shl.b64 with a constant and shr.s64 with a constant then add.s64 loses the sign
// id: 9bfce76d46
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// passes: 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.5.79
// needs: ld.global.b64+result shl.b64+source+constant+result shr.s64+source+constant+result add.s64+source
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 00000080ffffffffa5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u64
  var v1: u64
  var v2: s64
  var v3: s64
  load v0, in[0]
  shl.b64 v1, v0, 32
  shr.s64 v2, v0, 32
  add.s64 v3, v1, v2
  store out[0], v3
}

inputs {
  thread 00000000000000800000000000000000
}
