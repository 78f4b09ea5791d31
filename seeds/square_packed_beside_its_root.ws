// warpsmith corpus entry: 2
// title: front end -O3: a 16-bit value packed with its square takes the square's place
// id: de12c7778e
// verdict: front end wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.37, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// passes on sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: mul.lo.s16 cvt.u32.u16 shl.b32 or.b32 mov.b32
// levels: -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 01000100a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build cuda sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u16
  var v1: u16
  var v2: u32
  var v3: pred
  var v4: bf16
  var v5: u32
  loop 1 {
    load v0, in[0]
    mul.lo.s16 v1, v0, v0
    pack.or.b32.b16 v2, v0, v1
  }
  setp.lt.s32 v3, v2, 1
  selp.f16 v4, 0, 1, v3
  pack.b32.b16 v5, v4, v1
  store out[0], v5
}

inputs {
  thread ffff0000000000000000000000000000
}
