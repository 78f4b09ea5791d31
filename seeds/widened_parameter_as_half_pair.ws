// warpsmith corpus entry: 2
// title: ptxas -O1: a 16-bit parameter that is widened and read as an f16x2 has a stale upper half
// id: 5c749d9424
// verdict: ptxas wrong code
// fails: 13.0.88, 13.2.51
// passes: 12.9.86, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88
// passes on sm_80 sm_86 sm_89 sm_90 sm_100a sm_103a sm_120a sm_121a by interpreter: 13.5.79
// fails on sm_90a by interpreter: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// passes on sm_90a by interpreter: 13.5.79
// needs: ld.param.u16+result cvt.s32.u16+source+result max.f16x2+source
// also needs: ld.param.u16+result cvt.s32.u16+source+result add.s16x2+source
// levels: -O1 -O2 -O3
// expected: 00000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  param v0: u16
  var v1: pred
  param v2: u16
  var v3: u32
  var v4: f16x2
  setp.eq.f16 v1, 0, v0
  if !v1 {
    cvt.s32.u16 v3, v2
    max.f16x2 v4, 0, v3
    hide.b32 v4, v4
  }
  store out[0], v4
}

inputs {
  param 0xbccf
  param 0x0
  thread 00000000000000000000000000000000
}
