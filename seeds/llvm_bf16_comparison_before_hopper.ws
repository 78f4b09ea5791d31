// warpsmith corpus entry: 2
// title: LLVM: a comparison of bfloat is written as an instruction that sm_80 lacks
// id: f2cd546135
// verdict: front end invalid PTX
// fails: llvm-17.0.6
// passes: llvm-19.1.7, llvm-22.1.2
// message: error Feature requires target sm or higher
// needs: cvt.f32.bf16 cvt.rzi.s8.f32
// levels: -G -O3
// expected: 00a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build llvm sm_80 -O3

kernel threads 1 in 16 out 16 {
  var v0: bf16
  var v1: u8
  load v0, in[0]
  cast.s8.bf16 v1, v0
  store out[0], v1
}

inputs {
  thread 00000000000000000000000000000000
}
