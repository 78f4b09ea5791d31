// warpsmith corpus entry: 2
// title: LLVM: a rotation of 64 bits does not mask its amount
// id: 5b241faba2
// verdict: front end wrong code
// fails: llvm-17.0.6
// passes: llvm-19.1.7, llvm-22.1.2
// needs: bfe.u64 rem.u64 cvt.u32.u64 sub.u32 shl.b64 shr.u64 or.b64
// levels: -G -O3
// expected: 0000000000000080a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build llvm sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u64
  var v1: u64
  load v0, in[0]
  low.rotl.64.u64 v1, 1, v0
  store out[0], v1
}

inputs {
  thread ffffffff000000000000000000000000
}
