// warpsmith corpus entry: 2
// title: ptxas -O1: neg.s32 then min.s32 then min.s32 goes wrong in VIMNMX3
// id: 50e70550a9
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// passes: 13.5.37
// passes on sm_80 sm_86 sm_89 sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// fails on sm_90 sm_90a sm_100a sm_103a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51
// passes on sm_90 sm_90a sm_100a sm_103a by interpreter: 13.5.79
// needs: neg.s32+result min.s32+source+result min.s32+source
// also needs: neg.s32+result max.s32+source+result max.relu.s32+source
// also needs: ld.param.u32+result neg.s32+source+result max.s32+source+result max.s32+source
// also needs: neg.s32+result min.s32+source+result min.relu.s32+source
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 80a0ffffa5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: s32
  var v1: s32
  var v2: s32
  var v3: s32
  load v0, in[0]
  neg.s32 v1, v0
  min.s32 v2, v0, v1
  min.s32 v3, v2, 0
  store out[0], v3
}

inputs {
  thread 805f0000000000000000000000000000
}
