// warpsmith corpus entry: 2
// title: ptxas -O1: mad.hi.sat.s32 beside mul.lo.s32 of the same values loses .sat
// id: 4e479dc5f7
// verdict: ptxas wrong code
// fails: 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// fails on sm_90a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: ld.global.b32+result mad.hi.sat.s32+source+constant mul.lo.s32+source+constant
// also needs: ld.param.s32+result mad.hi.sat.s32+source mad.wide.s32+source
// levels: -O1 -O2 -O3
// expected: ffffff7fa5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: s32
  var v2: u32
  load v0, in[0]
  mad.hi.sat.s32 v1, 0x49663170, v0, 0x7fffffff
  mul.lo.s32 v0, 0x49663170, v0
  or.b32 v2, v1, v0
  store out[0], v2
}

inputs {
  thread 0b000000000000000000000000000000
}
