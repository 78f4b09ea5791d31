// warpsmith corpus entry: 2
// title: ptxas -O1: a 16-bit shift by the cnot.b32 of a value shifts by the wrong amount
// id: 44bfdca28b
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_80 sm_86 sm_89: 13.5.79 as ptxas crash
// fails on sm_80 sm_86 sm_89 by interpreter: 13.0.88
// fails on sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: cnot.b32+result shl.b16+source
// levels: -O1 -O2 -O3
// expected: 0200a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: u32
  var v2: u16
  load v0, in[0]
  cnot.b32 v1, v0
  shl.b16 v2, 1, v1
  store out[0], v2
}

inputs {
  thread 00000000000000000000000000000000
}
