// warpsmith corpus entry: 2
// title: ptxas -O1: the upper half of neg.s64 of a parameter lacks the borrow
// id: 50489bfe57
// verdict: ptxas wrong code
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a by interpreter: 13.0.88, 13.5.79
// fails on sm_120a by interpreter: 13.5.37, 13.5.79
// passes on sm_120a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51
// fails on sm_121a by interpreter: 13.5.79
// passes on sm_121a by interpreter: 13.0.88
// needs: ld.param.f64+result neg.s64+source
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 5eea2640a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_120a -O3

kernel threads 1 in 16 out 16 {
  param v0: f64
  var v1: f64
  var v2: u32
  neg.s64 v1, v0
  unpack.hi.b32.b64 v2, v1
  store out[0], v2
}

inputs {
  param 0xbfd915a1887e7296
  thread 00000000000000000000000000000000
}
