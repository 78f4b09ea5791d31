// warpsmith corpus entry: 2
// title: front end -O3: fmin of a constant signalling NaN and a number gives the NaN, for Blackwell
// id: 8addb98cf0
// verdict: front end wrong code
// fails: 13.0.88
// passes: 13.5.79
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a by interpreter: 13.0.88, 13.5.79
// fails on sm_100a sm_103a sm_121a by interpreter: 13.0.88
// passes on sm_100a sm_103a sm_121a by interpreter: 13.5.79
// needs: min.f64+constant
// levels: -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 0000000000000000a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build cuda sm_120a -O3

kernel threads 1 in 16 out 16 {
  var v0: f64
  min.f64 v0, 0xfff0000000000001, 0
  store out[0], v0
}

inputs {
  thread 00000000000000000000000000000000
}
