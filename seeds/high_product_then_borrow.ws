// warpsmith corpus entry: 2
// title: ptxas -O1: mul.hi.s32 then sub.cc.s32 gives the wrong borrow
// id: 20cbb39645
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: mul.hi.s32+result sub.cc.s32+source
// also needs: ld.param.u32+result add.s32+constant+result mov.b32+constant+result mov.b32+source add.s32+source+constant+result setp.lt.s32+source+result bra+source shr.s32+source+constant+result sub.cc.s32+source
// levels: -O1 -O2 -O3
// expected: 0000000000000000a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f32
  var v1: s32
  var v2: u64
  load v0, in[0]
  mul.hi.s32 v1, 0xc0000000, v0
  carry.sub.both.s32 v2, v1, 0, v0, 0
  store out[0], v2
}

inputs {
  thread 00000000000000000000000000000000
}
