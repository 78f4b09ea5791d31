// warpsmith corpus entry: 2
// title: LLVM: after opt, an f32 that is narrowed to half and bitcast to bfloat is narrowed to bfloat
// id: f756d68a04
// verdict: front end wrong code
// fails: llvm-17.0.6
// passes: llvm-19.1.7, llvm-22.1.2
// needs: cvt.rn.f16x2.f32+result mov.b32+unpacks+source+result st.b16+source
// levels: -O3
// expected: 0000a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build llvm sm_90a -O3 --with-opt

kernel threads 1 in 16 out 16 {
  param v0: f32
  var v1: f16x2
  var v2: bf16
  cvt.rn.f16x2.f32 v1, 0, v0
  unpack.lo.b16.b32 v2, v1
  store out[0], v2
}

inputs {
  param 0xf7f7000
  thread 00000000000000000000000000000000
}
