// warpsmith corpus entry: 2
// title: ptxas -O1: or.pred with the second result of setp gives the wrong predicate
// build: ptx sm_90a -O3
// verdict: ptxas wrong code
// fails: 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: setp.eq.s32+result mov.pred+result or.pred+source and.pred+source+result xor.pred+source
// levels: -O1 -O2 -O3
// expected: 01a5a5a500000000a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  param v0: u32
  var v1: pred
  var v2: pred
  var v3: pred
  var v4: e5m2
  var v5: pred
  var v6: pred
  var v7: u32
  setp.eq.s32 v1, v0, 0
  second.eq.and.u32 v2, v0, 0, 0
  or.pred v3, v1, v2
  selp.u8 v4, 1, 0, v3
  store out[0], v4
  and.pred v5, v1, v2
  xor.pred v6, v2, v5
  selp.b32 v7, 1, 0, v6
  store out[4], v7
}

inputs {
  param 0x0
  thread 00000000000000000000000000000000
}
