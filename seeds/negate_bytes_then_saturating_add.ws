// warpsmith corpus entry: 2
// title: ptxas -O1: neg.s8x4 of -128 saturates when add.sat.s8x4 takes it
// id: f1ddd30054
// verdict: ptxas wrong code
// fails on sm_120a by interpreter: 13.5.37, 13.5.79
// passes on sm_120a by interpreter: 13.2.51
// fails on sm_121a by interpreter: 13.5.79
// needs: neg.s8x4+result add.sat.s8x4+source
// levels: -O1 -O2 -O3
// expected: 0080c436a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_120a -O3 isa=9.2

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: u32
  var v2: u32
  load v0, in[0]
  neg.s8x4 v1, v0
  add.sat.s8x4 v2, 0, v1
  store out[0], v2
}

inputs {
  thread 00803cca000000000000000000000000
}
