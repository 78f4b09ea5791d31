// warpsmith corpus entry: 2
// title: ptxas -O1: add.s16x2 of constants then cvt.s16.s32 goes wrong in VIADD.16x2
// id: 3abb6a8ee0
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88
// passes: 13.2.51, 13.5.37
// fails on sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88
// passes on sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.1.115, 13.2.51, 13.5.79
// needs: mov.b32+constant+result add.s16x2+source+result cvt.s16.s32+source+result st.global.b16+source
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 0100a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: u16
  add.s16x2 v0, 0, 1
  cvt.s16.s32 v1, v0
  store out[0], v1
}

inputs {
  thread 00000000000000000000000000000000
}
