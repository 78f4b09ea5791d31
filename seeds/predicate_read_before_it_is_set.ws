// warpsmith corpus entry: 2
// title: ptxas -O1: setp.or in a branch takes the later value of its predicate
// id: 0805ef02ab
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: mov.pred+result setp.eq.or.s32+source+constant+result st.global.b32+source
// levels: -O1 -O2 -O3
// expected: unchanged
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: pred
  var v1: pred
  var v2: pred
  var v3: s32
  if !v0 {
    setp.eq.or.s32 v2, 0, 1, v1
    mov.pred v1, 1
    @v2 store out[0], v3
  }
}

inputs {
  thread 00000000000000000000000000000000
}
