// warpsmith corpus entry: 2
// title: ptxas -O1: abs.f32 then slct.b16.f32 selects the wrong operand
// id: d79029a0dc
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: abs.f32+result slct.b16.f32+source
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 0100a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f32
  var v1: f32
  var v2: u16
  var v3: u16
  load v0, in[0]
  abs.f32 v1, v0
  load v2, in[4]
  slct.b16.f32 v3, v2, 1, v1
  store out[0], v3
}

inputs {
  thread ffffff7f000000000000000000000000
}
