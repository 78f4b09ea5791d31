// warpsmith corpus entry: 2
// title: ptxas -O1: lop3.b32 with a repeated operand then xor.b32 becomes the wrong LOP3.LUT
// id: 3c10d2ba26
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// passes: 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.5.79
// needs: ld.global.b32+result lop3.b32+source+result xor.b32+source
// levels: -O1 -O2 -O3
// expected: 01000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: u32
  load v0, in[0]
  lop3.b32 v1, v0, 0, v0, 92
  xor.b32 v0, v1, v0
  store out[0], v0
}

inputs {
  thread 01000000000000000000000000000000
}
