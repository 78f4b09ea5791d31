// warpsmith corpus entry: 2
// title: ptxas -O1: ld.b8 then cvt.s32.u8 then mov.b32 to parts gives an upper half that is not zero
// id: 0e1cfea41c
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: ld.global.b8+result cvt.s32.u8+source+result mov.b32+unpacks+source
// levels: -O1 -O2 -O3
// expected: 0000a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u8
  var v1: s32
  var v2: u16
  load v0, in[0]
  cvt.s32.u8 v1, v0
  unpack.hi.b16.b32 v2, v1
  store out[0], v2
}

inputs {
  thread ff000000000000000000000000000000
}
