// warpsmith corpus entry: 2
// title: ptxas -O1: a set that feeds itself around a loop with two entries depends on the order of lanes
// id: d605af67af
// verdict: ptxas wrong code
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a by interpreter: 13.0.88, 13.5.79
// fails on sm_100a sm_103a sm_121a by interpreter: 13.0.88, 13.5.79
// fails on sm_120a by interpreter: 12.9.86, 13.0.88, 13.2.51, 13.5.79
// passes on sm_120a by interpreter: 12.8.93
// needs: add.s32+constant+result mov.b32+constant+result setp.lt.s32+source+result bra+source add.s32+result mov.b32+result setp.lt.s32+source+result bra+source add.s32+source+constant add.s32+source+constant
// levels: -O1 -O2 -O3
// expected: 00000000a5a5a5a5a5a5a5a5a5a5a5a500000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_120a -O3

kernel threads 2 in 16 out 16 {
  var v0: u32
  var v1: f32
  load v0, in[0]
  loop 2 {
    set.ge.or.f32.f32 v1, 0, v1, 0
    loop 1+v0%3 side_entry {
      store out[0], v1
    }
  }
}

inputs {
  thread 00000000000000000000000000000000
  thread 00020000000000000000000000000000
}
