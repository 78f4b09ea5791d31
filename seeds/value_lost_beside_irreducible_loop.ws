// warpsmith corpus entry: 2
// title: ptxas -O1: a packed parameter is lost beside a loop with two entries
// id: 66bdd51235
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86
// passes: 13.0.88, 13.2.51, 13.5.37
// passes on sm_80 sm_86 sm_89 by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// fails on sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86
// passes on sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: ld.param.u32+result add.s32+result mov.b32+result setp.lt.s32+source+result bra+source add.s32+source+constant and.b32+source+constant mov.b32+constant+result setp.eq.u32+result bra+source add.s32+source+constant
// levels: -O1
// expected: a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a500000000ee0e000014000000a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a500000000ee0e000000000001a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O1

kernel threads 2 in 16 out 32 {
  var v0: u32
  var v1: u64
  var v2: u64
  param v3: u32
  var v4: u64
  load v0, in[0]
  switch v0%2 case {
    mov.b64 v1, 0xa5a5a5a5a5a5a5a5
    store out[0], v1
  } case {
    mov.b64 v2, 0xa5a5a5a5a5a5a5a5
    store out[8], v2
  }
  loop v0%3 {
    pack.b64.b32 v4, 0, v3
    store out[16], v4
  }
  loop v3%4 side_entry {
    store out[24], v0
  }
}

inputs {
  param 0xeee
  thread 14000000000000000000000000000000
  thread 00000001000000000000000000000000
}
