// warpsmith corpus entry: 2
// title: ptxas -O2: mad.hi with a constant that adds to its own result in a loop gives a wrong sum
// id: 04a090251b
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// passes: 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.5.79
// needs: mov.b32+result add.s32+result mov.b32+result mad.hi.s32+source+constant+result st.global.b32+source add.s32+source+constant+result setp.lt.s32+source+result bra+source
// levels: -O2 -O3
// expected: a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a55c4e0100a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 48 {
  var v0: u32
  loop 4 style 4 {
    mad.hi.s32 v0, 0xe000, 0x5f884c2b, v0
    store out[32], v0
  }
}

inputs {
  thread 00000000000000000000000000000000
}
