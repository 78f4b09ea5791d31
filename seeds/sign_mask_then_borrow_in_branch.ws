// warpsmith corpus entry: 2
// title: ptxas -O2: the sign mask of a parameter then sub.cc.s32, in a branch, gives a wrong result before sm_90
// id: 10b16e2803
// verdict: ptxas wrong code
// fails on sm_80 sm_89 by interpreter: 13.0.88, 13.5.79
// fails on sm_86 by interpreter: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.79
// passes on sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: ld.param.u32+result add.s32+constant+result mov.b32+constant+result mov.b32+source add.s32+source+constant+result setp.lt.s32+source+result bra+source shr.s32+source+constant+result sub.cc.s32+source
// levels: -O2 -O3
// expected: 00000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_86 -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: pred
  var v2: s32
  param v3: u32
  var v4: u32
  load v0, in[0]
  setp.eq.s32 v1, v0, 0
  loop 4, v2 style 1 {
    @!v1 break
  }
  if v1 {
    shr.s32 v4, v3, 31
    carry.sub.upper.s32 v2, v4, 0, 0, 0
  }
  store out[0], v2
}

inputs {
  param 0x0
  thread 00000000000000000000000000000000
}
