// warpsmith corpus entry: 2
// title: ptxas -O1: prmt.b32 that copies a sign then shl.b32 then shr.u32 goes wrong in PRMT
// id: e9ebb995c7
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// passes: 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.5.79
// needs: mov.u32+constant+result prmt.b32+source+result and.b32+source+constant
// also needs: prmt.b32+constant+result cvt.u8.s32+source
// levels: -O1 -O2 -O3
// expected: ffff0000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build cuda sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: u32
  var v2: u32
  var v3: u32
  load v0, in[0]
  prmt.b32 v1, v0, v0, 0x1593af9b
  shl.b32 v2, v1, 16
  shr.u32 v3, v2, 16
  store out[0], v3
}

inputs {
  thread 8ffeffff000000000000000000000000
}
