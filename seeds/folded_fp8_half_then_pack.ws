// warpsmith corpus entry: 2
// title: ptxas: the upper half of a widened constant fp8 pair, packed again, hangs it
// id: 1d85718174
// verdict: ptxas hang
// fails: 12.8.93, 12.9.86, 13.0.88
// passes: 13.1.115, 13.2.51, 13.5.37, 13.5.79
// fails on sm_89 sm_90 sm_100a sm_103a sm_120a sm_121a: 12.9.86, 13.0.88
// passes on sm_89 sm_90 sm_100a sm_103a sm_120a sm_121a by interpreter: 13.1.115, 13.2.51, 13.5.79
// needs: ld.param.u16 mov.b16 cvt.rn.f16x2.e4m3x2 mov.b32+unpacks cvt.u32.u16 cvt.u32.u16 shl.b32 add.s32 st.global.b32
// expected: 00000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f16x2
  var v1: u16
  param v2: u16
  var v3: u32
  cvt.rn.f16x2.e4m3x2 v0, 0
  unpack.hi.b16.b32 v1, v0
  pack.add.b32.b16 v3, v1, v2
  store out[0], v3
}

inputs {
  param 0x0
  thread 00000000000000000000000000000000
}
