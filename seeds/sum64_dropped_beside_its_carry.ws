// warpsmith corpus entry: 2
// title: ptxas -O1: add.cc.s64 whose addc.cc never runs keeps its carry and loses its sum, for sm_120
// id: eba72e7820
// verdict: ptxas wrong code
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a by interpreter: 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_120a sm_121a by interpreter: 12.9.86, 13.0.88
// passes on sm_120a sm_121a by interpreter: 13.2.51, 13.5.79
// needs: mul.wide.s32+result mov.b64+constant+result add.cc.s64+source mov.b64+constant+result add.cc.s64+source
// levels: -O1 -O2 -O3
// expected: 000000000000008000000000000000000000000000000080a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_120a -O3

kernel threads 1 in 16 out 32 {
  var v0: s32
  var v1: s64
  var v2: s64
  var v3: s64
  load v0, in[0]
  mul.wide.s32 v1, v0, 1
  carry.add.guarded_second.s64 v2, v1, 0x8000000000000000, 0, 0
  store out[0], v2
  store out[8], v1
  carry.add.guarded_second.s64 v3, 0x8000000000000000, v1, 0, 0
  store out[16], v3
}

inputs {
  thread 00000000000000000000000000000000
}
