// warpsmith corpus entry: 2
// title: ptxas: a break that the branch around its loop decides crashes it, in a kernel named cutlass
// build: ptx sm_90a -O3 name=cutlass
// verdict: ptxas crash
// fails: 12.8.93, 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.37, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_100a sm_103a sm_120a sm_121a: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// message: SIGSEGV
// needs: setp.eq.s32+result bra+source add.s32+constant+result mov.b32+constant+result setp.lt.s32+source+result bra+source bra+source
// levels: -O3
// crashes at: 12.9.86 ptxas+0x439548
// crashes at: 13.0.88 ptxas+0x3a1998
// crashes at: 13.1.115 ptxas+0x192d244
// crashes at: 13.2.51 ptxas+0x8c0268
// crashes at: 13.5.79 ptxas+0xa7e1ab
// expected: unchanged
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3 name=cutlass

kernel threads 1 in 16 out 16 {
  param v0: s32
  var v1: pred
  var v2: s32
  setp.eq.s32 v1, v0, 0
  if v1 {
    loop 1 {
      @v1 break
      load v2, in[0]
    }
  }
}

inputs {
  param 0x0
  thread 00000000000000000000000000000000
}
