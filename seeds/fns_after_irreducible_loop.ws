// warpsmith corpus entry: 2
// title: ptxas -O1: fns of a parameter after a loop with two entries may never end, for Blackwell
// id: 2110b79e19
// verdict: runtime fault
// passes on sm_80 sm_86 sm_89 sm_90a by interpreter: 12.9.86, 13.0.88, 13.5.79
// passes on sm_90 by interpreter: 13.0.88, 13.5.79
// fails on sm_100a by interpreter: 12.9.86
// passes on sm_100a by interpreter: 12.8.93, 13.0.88, 13.2.51, 13.5.79
// fails on sm_103a sm_120a sm_121a by interpreter: 12.9.86
// passes on sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: ld.param.u32+result ld.param.u32+result and.b32+source+constant+result add.s32+source+constant+result mov.b32+result setp.eq.u32+result bra+source setp.lt.s32+source+result bra+source ld.global.s32+result setp.lt.s32+source+constant+result bra+source add.s32+source+constant rem.s32+source fns.b32+source
// levels: -O1 -O2 -O3
// expected: ffffffffa5a5a5a5a5a5a5a5a5a5a5a5ffffffffa5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_100a -O3

kernel threads 2 in 16 out 16 {
  param v0: u32
  var v1: s32
  var v2: pred
  param v3: u32
  var v4: u32
  loop v0%4 side_entry {
    load v1, in[0]
    setp.lt.s32 v2, v1, 0
    @v2 break
  }
  nthset.b32 v4, v3, v3, v3
  store out[0], v4
}

inputs {
  param 0xffffffbf
  param 0x1fffffff
  thread 01000000000000000000000000000000
  thread ff7fe1e5000000000000000000000000
}
