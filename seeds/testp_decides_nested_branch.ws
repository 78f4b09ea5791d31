// warpsmith corpus entry: 2
// title: ptxas -O1: a branch on testp.subnormal goes the wrong way when its other arm tests it again
// id: ba19500308
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// passes: 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88
// needs: ld.param.u32+result testp.subnormal.f32+result bra+source bra+source and.b32+source+constant+result setp.eq.u32+source+constant+result bra+source mov.pred+result mov.pred+source
// levels: -O1 -O2 -O3
// expected: unchanged
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f32
  var v1: pred
  param v2: u32
  load v0, in[0]
  testp.subnormal.f32 v1, v0
  if v1 style 2 {
    store out[0], v0
  } else {
    if !v1 {
      switch v2%2 case {
        mov.pred v1, 0
      } case {
      }
    }
  }
}

inputs {
  param 0x0
  thread 0000803f000000000000000000000000
}
