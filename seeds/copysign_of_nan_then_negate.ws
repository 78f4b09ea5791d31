// warpsmith corpus entry: 2
// title: front end -O3: copysign.f64 from a NaN then neg.f64 loses the sign, for Blackwell
// id: e64f3da862
// verdict: front end wrong code
// fails: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.37, 13.5.79
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a by interpreter: 13.0.88, 13.5.79
// fails on sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: copysign.f64+result neg.f64+source
// levels: -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 0000000000000080a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build cuda sm_100a -O3

kernel threads 1 in 16 out 16 {
  var v0: u64
  var v1: f64
  var v2: f64
  load v0, in[0]
  copysign.f64 v1, v0, 0
  neg.f64 v2, v1
  store out[0], v2
}

inputs {
  thread 00000000ffffff7f0000000000000000
}
