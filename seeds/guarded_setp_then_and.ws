// warpsmith corpus entry: 2
// title: ptxas -O1: guarded setp.eq.ftz.f32 then and.pred gives the wrong predicate
// id: 8ff8a4957e
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: setp.eq.ftz.f32+result selp.u32+source+constant+result setp.ne.s32+source+constant
// levels: -O1 -O2 -O3
// expected: 01a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build cuda sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: f32
  var v2: pred
  var v3: pred
  var v4: pred
  var v5: u8
  load v0, in[0]
  load v1, in[4]
  setp.eq.f32 v2, v1, 0
  @v2 setp.eq.ftz.f32 v2, 1, v1
  setp.ne.s32 v3, v0, 0
  and.pred v4, v3, v2
  selp.u8 v5, 1, 0, v4
  store out[0], v5
}

inputs {
  thread 81ffffff000000000000000000000000
}
