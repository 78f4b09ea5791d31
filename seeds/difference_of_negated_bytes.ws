// warpsmith corpus entry: 2
// title: ptxas -O1: sub.s8x4 of a negated value from itself is not zero
// id: 8d4f9722b5
// verdict: ptxas wrong code
// fails on sm_120a by interpreter: 13.5.79
// passes on sm_120a by interpreter: 13.2.51
// fails on sm_121a by interpreter: 13.5.79
// needs: mov.b32+constant+result sub.s8x4+source+result sub.s8x4+source
// also needs: neg.s8x4+result add.sat.s8x4+source
// levels: -O1 -O2 -O3
// expected: 00000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_120a -O3 isa=9.2

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: u32
  load v0, in[0]
  sub.s8x4 v1, 0, v0
  sub.s8x4 v1, v1, v1
  store out[0], v1
}

inputs {
  thread 01000080000000000000000000000000
}
