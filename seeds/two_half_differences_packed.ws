// warpsmith corpus entry: 2
// title: ptxas -O1: two sub.rn.f16 that are packed, one of an element chosen at run time, lose the other
// id: eafbc36476
// verdict: ptxas wrong code
// fails: 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_90 sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// fails on sm_90a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: ld.global.b16+result sub.rn.f16+source mov.b16+source mov.b16+guard
// levels: -O1 -O2 -O3
// expected: 00bc0000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f16[7]
  var v1: f16
  param v2: u32
  var v3: f16
  var v4: f16x2
  load v0[0], in[0]
  load v0[4], in[2]
  load v0[5], in[4]
  load v0[6], in[6]
  sub.rn.f16 v1, v0[4], v0[0]
  sub.rn.f16 v3, v0[6], v0[4+v2%2]
  pack.b32.b16 v4, v1, v3
  store out[0], v4
}

inputs {
  param 0x1
  thread 008000bc000000000000000000000000
}
