// warpsmith corpus entry: 2
// title: ptxas -O1: the 1.0 that set gives is taken for the integer 1
// id: 0a235e4f96
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: set.ne.f16.s16+result cvt.s8.s16+source mov.s32+result slct.b64.s32+source
// levels: -O1 -O2 -O3
// expected: 00a5a5a5a5a5a5a50000000000000000
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u16
  var v1: f16
  var v2: s8
  var v3: u32
  var v4: f32
  var v5: f64
  load v0, in[0]
  set.ne.f16.s16 v1, v0, 0
  cvt.s8.s16 v2, v1
  store out[0], v2
  mov.b32 v3, 0x80000000
  loop 1+v3%3 {
    mov.s32 v4, 0
  }
  slct.b64.s32 v5, 0, 1, v4
  store out[8], v5
}

inputs {
  thread 01000000000000000000000000000000
}
