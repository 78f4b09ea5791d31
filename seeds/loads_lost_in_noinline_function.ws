// warpsmith corpus entry: 2
// title: front end -O3: values that a function loads into the struct that it returns are lost
// id: b0421d2f74
// verdict: front end wrong code
// fails: 13.0.88, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: cvt.rn.f16.f32+constant
// levels: -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 000000000000e0c0a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build cuda sm_90a -O3

kernel threads 1 in 112 out 16 {
  var v0: u64
  var v1: u32
  var v2: f32[4]
  var v3: f64[4]
  var v4: pred
  var v5: f16
  var v6: f64[13]
  var v7: u32
  unpack.hi.b32.b64 v1, v0
  cvt.f64.f32<4> v3[0:1], v2[0:1]
  call noinline style 1 {
    mov.b64 v0, 0
    setp.eq.and.s64 v4, 0, 0, 0
    cvt.rn.f16.f32 v5, v2[1]
    load<13> v6[0:1], in[0] by 8
  }
  selp.b32 v7, 0, 0, v4
  store out[0], v6[4]
}

inputs {
  thread 0000000000000000000000000000000000000000000000000000000000000000000000000000e0c0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000
}
