// warpsmith corpus entry: 2
// title: ptxas -O1: abs.s32 then setp.lt.s32 with a constant stores where it should not
// id: 75c9a98518
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88
// passes: 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88
// needs: abs.s32+result setp.lt.s32+source+constant
// also needs: abs.s32+result set.lt.u32.s32+source+constant
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: unchanged
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: s32
  var v2: pred
  load v0, in[0]
  abs.s32 v1, v0
  setp.lt.s32 v2, v1, 0
  @!v2 store out[0], v0
}

inputs {
  thread 00000080000000000000000000000000
}
