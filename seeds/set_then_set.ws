// warpsmith corpus entry: 2
// title: ptxas -O1: the -1 that set.eq.u32.s32 gives is taken for 1 by the next set
// id: c431c84e14
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// passes: 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.5.79
// needs: set.eq.u32.s32+result set.eq.u32.s32+source+constant
// also needs: set.eq.u32.s32+result not.b32+source+result setp.le.u32+source+constant
// levels: -O1 -O2 -O3
// expected: 00000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f32
  var v1: s32
  var v2: f32
  load v0, in[0]
  set.eq.u32.s32 v1, v0, 0
  set.eq.u32.s32 v2, v1, 1
  store out[0], v2
}

inputs {
  thread 00000000000000000000000000000000
}
