// warpsmith corpus entry: 2
// title: ptxas -O1: a loaded byte that cvt.s32.s8 widens is taken to be small as a u32
// id: de5d2c301c
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: ld.global.v2.s8+result cvt.s32.s8+source+result cvt.sat.s32.u32+source
// levels: -O1 -O2 -O3
// expected: ffffff7fa5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: s8[2]
  var v1: s32
  var v2: s32
  load<2> v0[0:1], in[0]
  cvt.s32.s8 v1, v0[1]
  cvt.sat.s32.u32 v2, v1
  store out[0], v2
}

inputs {
  thread 21a40000000000000000000000000000
}
