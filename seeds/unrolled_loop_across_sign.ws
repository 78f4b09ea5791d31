// warpsmith corpus entry: 2
// title: ptxas -O2: an unrolled loop whose counter crosses 2^31 never ends
// id: fe1e4b0e2b
// verdict: runtime fault
// fails on sm_90a by interpreter: triton-3.6.0, triton-3.9.0, 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.37, 13.5.79
// needs: ld.global.b32+result mad.lo.s32+result add.s32+source+constant+result setp.ne.b32+source+result bra+source
// levels: -O2 -O3
// expected: 0000a5a500000080a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build triton sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: f16
  load v0, uniform[0]
  loop 1+v0%5 {
    store out[0], v1
  }
  store out[4], v0
}

inputs {
  thread 00000080000000000000000000000000
}
