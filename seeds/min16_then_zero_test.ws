// warpsmith corpus entry: 2
// title: ptxas -O1: min.s16 with zero then a test for zero gives the wrong predicate
// id: cbdc0af0b7
// verdict: ptxas wrong code
// fails: llvm-22.1.2
// fails on sm_90a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, llvm-22.1.2
// passes on sm_90a by interpreter: 13.5.37, 13.5.79
// needs: min.s16+constant+result setp.eq.b16+source+constant
// also needs: max.s16+constant+result setp.eq.s16+source+constant
// levels: -O1 -O2 -O3
// expected: 0000a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build llvm sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: bf16
  var v1: s16
  var v2: u16
  load v0, in[0]
  min.s16 v1, v0, 0
  cnot.b16 v2, v1
  store out[0], v2
}

inputs {
  thread b9de0000000000000000000000000000
}
