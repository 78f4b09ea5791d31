// warpsmith corpus entry: 2
// title: ptxas -O1: two loaded halves that shl.b32 and add.s32 pack become the wrong 32-bit load
// id: 82e4356a82
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: ld.global.v2.b16+result cvt.u32.u16+source+result cvt.u32.u16+source+result shl.b32+source+constant+result add.s32+source
// levels: -O1 -O2 -O3
// expected: 00801800a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u16[6]
  var v1: u32
  load<6> v0[0:1], in[0] by 4
  pack.add.b32.b16 v1, v0[3], v0[2]
  store out[0], v1
}

inputs {
  thread 00000000180000800000000000000000
}
