// warpsmith corpus entry: 2
// title: ptxas -O1: min with 1 then max with 0 turns a NaN into 0, and not into 1
// id: 0412140cae
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: min.f64+constant+result max.f64+source+constant
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 000000000000f03fa5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f64
  var v1: f64
  var v2: f64
  load v0, in[0]
  min.f64 v1, v0, 0x3ff0000000000000
  max.f64 v2, v1, 0
  store out[0], v2
}

inputs {
  thread 00000000ffffff7f0000000000000000
}
