// warpsmith corpus entry: 2
// title: LLVM: sitofp of i1 to double loses the sign
// id: 42e6065e98
// verdict: front end wrong code
// fails: llvm-17.0.6, llvm-19.1.7
// passes: llvm-22.1.2
// needs: bfe.s32 cvt.rn.f64.s32
// levels: -G -O3
// expected: 000000000000f0bfa5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build llvm sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: s32
  var v1: f64
  load v0, in[0]
  low.cvt.1.f64.s32 v1, v0
  store out[0], v1
}

inputs {
  thread 5b9b0624000000000000000000000000
}
