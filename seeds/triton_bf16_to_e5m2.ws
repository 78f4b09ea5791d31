// warpsmith corpus entry: 2
// title: Triton: a cast from bf16 to e5m2 gives a NaN for a number
// id: 03c142b064
// verdict: front end wrong code
// fails: triton-3.1.0, triton-3.3.1
// passes: triton-3.6.0, triton-3.9.0
// needs: cvt.f32.bf16 cvt.rn.satfinite.e5m2x2.f32
// levels: -G -O3
// expected: 7b670000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build triton sm_89 -O3

kernel threads 1 in 16 out 16 {
  var v0: bf16[4]
  var v1: e5m2[4]
  load<4> v0[0:1], in[0] by 2
  cast.e5m2.bf16<4> v1[0:1], v0[0:1]
  store<4> out[0], v1[0:1] by 1
}

inputs {
  thread 007fec44000000000000000000000000
}
