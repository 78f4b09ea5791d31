// warpsmith corpus entry: 2
// title: ptxas -O1: sub.rn.f32 of constants rounds a tie to odd
// build: ptx sm_90a -O3
// verdict: ptxas wrong code
// fails: 12.9.86, 13.5.79
// passes: 13.0.88, 13.2.51
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.5.79
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88
// needs: sub.rn.f32+constant
// levels: -O1 -O2 -O3
// expected: 2412a9c1a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f32
  sub.rn.f32 v0, 0xc1dfca0e, 0xc0dadfaa
  store out[0], v0
}

inputs {
  thread 00000000000000000000000000000000
}
