// warpsmith corpus entry: 2
// title: ptxas -O1: a shift by the cnot of a value that a loop changes crashes it
// id: 85c1994a67
// verdict: ptxas crash
// fails: 12.8.93, 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.37, 13.5.79
// fails on sm_90 sm_100a sm_103a sm_120a sm_121a: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// fails on sm_80 sm_86 sm_89 by interpreter: 12.9.86 as ptxas wrong code, 13.0.88 as ptxas wrong code, 13.1.115 as ptxas wrong code, 13.2.51 as ptxas wrong code, 13.5.79 as ptxas wrong code
// message: SIGSEGV
// needs: mov.b32+result ld.param.u32+result add.s32+constant+result mov.b32+constant+result setp.lt.s32+source+result bra+source sub.s32+source+result cnot.b32+source+result add.s32+source+constant shr.u16+source
// also needs: sub.u32+negates+constant+result shr.u16+source+result st.global.b16+source
// also needs: cnot.b32+result shl.b16+source
// also needs: cnot.b32+result shl.b16+source
// levels: -O1 -O2 -O3
// crashes at: 12.9.86 ptxas+0x30b024
// crashes at: 13.0.88 ptxas+0x28cb44
// crashes at: 13.1.115 ptxas+0x6e59b4
// crashes at: 13.2.51 ptxas+0x95e637
// crashes at: 13.5.79 ptxas+0xb2b404
// expected: 0000a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: s32
  param v1: u32
  var v2: u32
  var v3: u16
  loop 1 {
    sub.s32 v0, v0, v1
    cnot.b32 v2, v0
  }
  shr.u16 v3, 1, v2
  store out[0], v3
}

inputs {
  param 0x0
  thread 00000000000000000000000000000000
}
