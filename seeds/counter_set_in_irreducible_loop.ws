// warpsmith corpus entry: 2
// title: ptxas -O1: a counter that an inner loop with two entries may set is wrong afterwards
// id: bcd8052066
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: add.s32+constant+result mov.b32+constant+result setp.lt.s32+source+result bra+source mov.b32+source+result add.s32+source+constant and.b32+source+constant+result add.s32+source+constant+result mov.b32+constant+result setp.lt.s32+source+result bra+source add.s32+result mov.b32+result setp.lt.s32+source+result bra+source add.s32+source+constant add.s32+source+constant
// also needs: add.s32+constant+result mov.b32+constant+result setp.lt.s32+source+result bra+source add.s32+result mov.b32+result setp.lt.s32+source+result bra+source add.s32+source+constant add.s32+source+constant
// levels: -O1 -O2 -O3
// expected: 00000000a5a5a5a5a5a5a5a5a5a5a5a501000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 2 in 16 out 16 {
  var v0: s32
  var v1: s32
  var v2: u32
  loop 2, v0 {
  }
  loop 1+v0%4, v1 {
    load v2, in[0]
    loop v2%2 side_entry {
      mov.b32 v1, 0
    }
  }
  store out[0], v1
}

inputs {
  thread fffffffb000000000000000000000000
  thread daf10300000000000000000000000000
}
