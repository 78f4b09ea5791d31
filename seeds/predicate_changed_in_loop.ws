// warpsmith corpus entry: 2
// title: ptxas -O1: a predicate that a branch tested keeps that value after a loop changes it
// id: 98974a77d0
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88
// passes: 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.2.51, 13.5.79
// needs: setp.eq.and.f32+result bra+source
// levels: -O1 -O2 -O3
// expected: 00000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f32
  var v1: pred
  var v2: s16
  var v3: pred
  load v0, in[0]
  setp.eq.and.f32 v1, v0, 0, 0
  @v1 load v2, in[4]
  if !v1 {
    loop 2 {
      setp.ne.s16 v3, v2, 1
      @v1 store out[0], v0
      mov.pred v1, v3
    }
  }
}

inputs {
  thread 00000000000000000000000000000000
}
