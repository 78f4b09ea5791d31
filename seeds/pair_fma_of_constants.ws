// warpsmith corpus entry: 2
// title: ptxas -O1: fma.rn.f32x2 with two constant factors rounds twice, for sm_120
// id: c9868c11a6
// verdict: ptxas wrong code
// passes on sm_100a sm_103a by interpreter: 13.0.88, 13.5.79
// fails on sm_120a by interpreter: 12.8.93, 12.9.86, 13.0.88
// passes on sm_120a by interpreter: 13.2.51, 13.5.79
// fails on sm_121a by interpreter: 13.0.88
// passes on sm_121a by interpreter: 13.5.79
// needs: mov.b32+constant+result mov.b32+constant+result mov.b64+source mov.b64+source fma.rn.f32x2
// levels: -O1 -O2 -O3
// expected: fb42183e9bbf3932a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_120a -O3

kernel threads 1 in 16 out 16 {
  var v0: f32
  var v1: u64
  load v0, in[0]
  pair.fma.rn.f32 v1, v0, 0x339c26b0, 0, 0x3e1842fb
  store out[0], v1
}

inputs {
  thread dd1a49a8000000000000000000000000
}
