// warpsmith corpus entry: 2
// title: ptxas -O1: the upper half of a word that equals a constant becomes its lower half
// id: 9262c63d56
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// passes: 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.5.79
// needs: ld.global.b32+result mov.b32+unpacks+source setp.ne.s32+source+constant+result ret+source
// levels: -O1 -O2 -O3
// expected: 13eda5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: f16
  var v2: pred
  load v0, in[0]
  unpack.hi.b16.b32 v1, v0
  setp.ne.s32 v2, v0, 0xed1382e5
  @v2 exit
  store out[0], v1
}

inputs {
  thread e58213ed000000000000000000000000
}
