// warpsmith corpus entry: 2
// title: Triton: a constant of bf16 is rounded to six decimals
// build: triton sm_90a -O3
// verdict: front end wrong code
// fails: triton-3.6.0, triton-3.9.0
// needs: selp.b16+constant
// levels: -G -O3
// expected: 01000100010001000100010001000100
// expected: unchanged

warpsmith 3
build triton sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: bf16[8]
  selp.bf16<8> v0[0:1], 0, 1, 0
  store<8> out[0], v0[0:1] by 2
}

inputs {
  thread 00000000000000000000000000000000
}
