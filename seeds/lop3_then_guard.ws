// warpsmith corpus entry: 2
// title: ptxas -O1: lop3.b32 then setp.ne.s32 with a constant then guarded st.b8 crashes it
// id: 973d575dac
// verdict: ptxas crash
// fails: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.37, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_100a sm_103a sm_120a sm_121a: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// message: SIGSEGV
// needs: lop3.b32+result setp.eq.s32+source+constant+result bra+source
// levels: -O1 -O2 -O3
// crashes at: 12.9.86 ptxas+0x72f280
// crashes at: 13.0.88 ptxas+0x608370
// crashes at: 13.1.115 ptxas+0x17ccd50
// crashes at: 13.2.51 ptxas+0x8c3329
// crashes at: 13.5.79 ptxas+0xa80e6b
// expected: unchanged
// expected: unchanged

warpsmith 2
build cuda sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: pred
  var v2: e4m3
  lop3.b32 v0, 0, 0, 0, 0
  setp.ne.s32 v1, v0, 0
  @v1 store out[0], v2
}

inputs {
  thread 00000000000000000000000000000000
}
