// warpsmith corpus entry: 2
// title: ptxas -O1: the or of two predicates gets the value of their and
// id: c4bb5e6ca0
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: set.le.s32.u16+result setp.ne.s32+source+constant+result setp.ne.s32+result setp.ge.s32+result selp.b32+source+constant+result selp.b32+source+constant+result or.b32+source and.pred+source or.pred+source
// also needs: setp.ne.s32+result setp.eq.s32+result or.pred+source and.pred+source mov.b64+constant+result mov.b64+result mov.b64+constant+result add.cc.s64+source add.cc.s64+source
// levels: -O1 -O2 -O3
// expected: 010000000100a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: pred
  var v2: u16
  var v3: s32
  var v4: pred
  var v5: s32
  var v6: pred
  var v7: u32
  var v8: pred
  var v9: u32
  var v10: u32
  var v11: pred
  var v12: pred
  var v13: u16
  load v0, in[0]
  setp.eq.s32 v1, 0, v0
  selp.b16 v2, 1, 0, v1
  set.le.s32.u16 v3, v2, 0x7fff
  setp.ne.s32 v4, 0, v3
  load v5, in[4]
  setp.ne.s32 v6, v5, 0
  load v7, in[8]
  setp.ge.s32 v8, v7, 1
  selp.b32 v9, 1, 0, v8
  selp.b32 v10, 1, 0, v6
  or.b32 v9, v9, v10
  and.pred v11, v6, v8
  or.pred v12, v11, v4
  store out[0], v9
  selp.b16 v13, 1, 0, v12
  store out[4], v13
}

inputs {
  thread 0000000080b19cdd0000000000000000
}
