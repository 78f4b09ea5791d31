// warpsmith corpus entry: 2
// title: ptxas -O1: and.b16 with a constant after ex2.approx.f16 is dropped
// build: ptx sm_90a -O3
// verdict: ptxas wrong code
// fails: 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: ex2.approx.f16+result and.b16+source+constant
// also needs: tanh.approx.f32+result setp.ge.f32+source+constant
// levels: -O1 -O2 -O3
// expected: 0000a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f16
  var v1: u16
  ex2.approx.f16 v0, 0
  and.b16 v1, 1, v0
  store out[0], v1
}

inputs {
  thread 00000000000000000000000000000000
}
