// warpsmith corpus entry: 2
// title: ptxas -O1: neg.s32 and neg.s8x4 cancel
// id: b61ffd8d43
// verdict: ptxas wrong code
// fails on sm_120a by interpreter: 13.2.51, 13.5.37, 13.5.79
// fails on sm_121a by interpreter: 13.5.79
// needs: neg.s32+result neg.s8x4+source
// also needs: mul.lo.s32+constant+result add.s8x4+source
// also needs: neg.s8x4+result max.s8x4+source
// also needs: neg.s32+result mov.b32+constant+result sub.s8x4+source
// levels: -O1 -O2 -O3
// expected: 00004f24a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_120a -O3 isa=9.2

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: s32
  load v0, in[0]
  neg.s32 v1, v0
  neg.s8x4 v1, v1
  store out[0], v1
}

inputs {
  thread 00004f23000000000000000000000000
}
