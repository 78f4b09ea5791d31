// warpsmith corpus entry: 2
// title: ptxas -O1: min.relu.s32 of zero is taken to equal its constant bound
// id: 712ad4478a
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// passes: 13.5.37
// fails on sm_90 sm_90a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51
// passes on sm_90 sm_90a by interpreter: 13.5.79
// fails on sm_100a sm_103a by interpreter: 12.9.86, 13.0.88, 13.1.115
// passes on sm_100a sm_103a by interpreter: 13.2.51, 13.5.79
// passes on sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: mov.u32+constant+result min.s32.relu+source+result setp.eq.s32+source+constant
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: unchanged
// expected: unchanged
// expected: 1f000000000000000000000000000000

warpsmith 3
build cuda sm_90a -O3

kernel threads 1 in 16 out 16 {
  buffer u32<4> box <8>
  var v0: u32
  var v1: s32
  var v2: s32
  var v3: pred
  load v0, in[0]
  min.relu.s32 v1, v0, 31
  mov.b32 v2, 31
  setp.ne.s32 v3, v2, v1
  @v3 atomic tensor0[0], v2 reduce add
}

inputs {
  thread 00000000000000000000000000000000
  tensor 00000000000000000000000000000000
}
