// warpsmith corpus entry: 2
// title: LLVM: a bitcast from two halves to a float cannot be selected
// id: 076eccac1a
// verdict: front end crash
// fails: llvm-17.0.6
// passes: llvm-19.1.7, llvm-22.1.2
// message: SIGABRT: ERROR Cannot select t f bitcast t
// needs: add.rn.f16x2+result cvt.rni.s8.f32+source
// levels: -G -O3
// expected: a5a500a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build llvm sm_90a -O3

kernel threads 1 in 16 out 16 {
  param v0: f32
  var v1: f16x2
  var v2: u8
  add.rn.f16x2 v1, v0, 0
  cvt.rni.s8.f32 v2, v1
  store out[2], v2
}

inputs {
  param 0x0
  thread 00000000000000000000000000000000
}
