// warpsmith corpus entry: 2
// title: ptxas -O1: set.eq.u32.s32 then cvt.rn.bf16.s32 then cvt.rni.u16.bf16 does not clamp -1 to 0
// id: 5ffe988e20
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: set.eq.u32.s32+result cvt.rn.bf16.s32+source+result cvt.rni.u16.bf16+source
// also needs: setp.ne.f32+result selp.f32+source+constant+result cvt.rni.u8.f32+source
// levels: -O1 -O2 -O3
// expected: 0000a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f32
  var v1: s32
  var v2: bf16
  var v3: u16
  load v0, in[0]
  set.eq.u32.s32 v1, 0, v0
  cvt.rn.bf16.s32 v2, v1
  cvt.rni.u16.bf16 v3, v2
  store out[0], v3
}

inputs {
  thread 00000000000000000000000000000000
}
