// warpsmith corpus entry: 2
// title: ptxas -O1: a product with a negative constant then sub.cc.s32 gives the wrong borrow
// id: 2b57c4e2a1
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// passes: 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.5.79
// needs: mul.wide.s16+constant+result mov.b32+constant+result mov.pred+result sub.cc.s32+source sub.cc.s32+source
// also needs: shl.b32+constant+result mov.b32+constant+result mov.b32+result mov.b32+result sub.cc.s32+source+result subc.cc.s32+source+result subc.s32+source mov.b32+constant+result add.cc.s32+source
// levels: -O1 -O2 -O3
// expected: 00000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: s16
  var v1: u32
  var v2: u32
  load v0, in[0]
  mul.wide.s16 v1, 0xfffd, v0
  carry.sub.guarded_first.s32 v2, 0, v1, 0x80000001, 0
  store out[0], v2
}

inputs {
  thread 00000000000000000000000000000000
}
