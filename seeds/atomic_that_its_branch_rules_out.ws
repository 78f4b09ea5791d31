// warpsmith corpus entry: 2
// title: ptxas -O1: a guarded atomic in a branch that rules it out crashes it, before Hopper
// id: b3b6ddaaaf
// verdict: ptxas crash
// fails: 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_80 sm_89: 12.9.86, 13.0.88, 13.2.51, 13.5.79
// passes on sm_90a sm_100a sm_103a sm_120a sm_121a: 13.0.88
// message: SIGSEGV
// needs: mov.b32+result setp.ne.u32+constant xor.pred+result bra+source mov.u32+source+result red.shared.or.b32+source
// levels: -O1 -O2 -O3
// crashes at: 12.9.86 ptxas+0x503295
// crashes at: 13.0.88 ptxas+0x4933b5
// crashes at: 13.2.51 ptxas+0x1a0f815
// crashes at: 13.5.79 ptxas+0x1ce4749
// expected: unchanged
// expected: unchanged

warpsmith 3
build ptx sm_86 -O3

kernel threads 1 in 16 out 16 {
  tile 16 slice 16
  var v0: pred
  var v1: s32
  var v2: u32
  hide.pred v0, 0
  if v0 {
    @!v0 atomic tile0[0], v1 peer 1 reduce or
  }
  load v2, tile0[0]
}

inputs {
  thread 00000000000000000000000000000000
}
