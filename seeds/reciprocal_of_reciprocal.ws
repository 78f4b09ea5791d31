// warpsmith corpus entry: 2
// title: ptxas -O1: two rcp.approx.ftz.f32 cancel, though the first flushes its result to zero
// build: ptx sm_90a -O3
// verdict: ptxas wrong code
// fails: 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: rcp.approx.ftz.f32+result rcp.approx.ftz.f32+source
// levels: -O1 -O2 -O3
// expected: 0000807fa5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f32
  var v1: f32
  var v2: f32
  load v0, in[0]
  rcp.approx.ftz.f32 v1, v0
  rcp.approx.ftz.f32 v2, v1
  store out[0], v2
}

inputs {
  thread ffff7f7f000000000000000000000000
}
