// warpsmith corpus entry: 2
// title: LLVM: a bitcast from half to bfloat cannot be selected
// id: e2ea91157c
// verdict: front end crash
// fails: llvm-17.0.6, llvm-19.1.7
// passes: llvm-22.1.2
// message: SIGABRT: ERROR Cannot select t bf bitcast t
// needs: ld.b16 cvt.rni.s8.bf16 cvt.u16.u8
// levels: -G -O3
// expected: 00a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build llvm sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f16[2]
  var v1: u8
  load<2> v0[0:1], in[0] by 2
  cvt.rni.s8.bf16 v1, v0[0]
  store out[0], v1
}

inputs {
  thread 00000000000000000000000000000000
}
