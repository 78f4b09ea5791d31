// warpsmith corpus entry: 2
// title: ptxas -O1: four constant fp8 values that a loop packs and compares are an internal error
// id: 0adb633728
// verdict: ptxas crash
// fails: 13.1.115, 13.2.51, 13.5.37, 13.5.79
// passes: 13.0.88
// passes on sm_89 sm_90a sm_120a sm_121a: 13.5.79
// fails on sm_103a: 13.5.79
// passes on sm_89 sm_90 sm_90a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// passes on sm_103a by interpreter: 13.0.88
// message: error
// needs: mov.b32+constant+result cvt.rn.satfinite.e4m3x2.f16x2+source+result mov.b32+constant+result cvt.rn.satfinite.e4m3x2.f16x2+source+result mov.b32+source+result setp.ne.u32+source+constant+result setp.eq.and.u32+source+result mov.pred+source+result selp.u32+source+constant+result setp.ne.b32+source+constant+result selp.b16+source+constant
// levels: -O1 -O2 -O3
// expected: 00000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build cuda sm_100a -O3

kernel threads 1 in 16 out 16 {
  var v0: pred[4]
  var v1: pred[2]
  var v2: e4m3x4
  var v3: pred
  param v4: u32
  var v5: pred
  var v6: pred
  param v7: u32
  var v8: pred
  var v9: pred
  var v10: u32
  loop 2 {
    call style 6 {
      mov.pred<1,2> v1[0:2,1], v0[0:2,1]
      cast.e4m3x4.f16x2 v2, 0, 1
      second.eq.and.u32 v3, 0, v2, 0
      setp.eq.s32 v5, v4, 0
      mov.pred v6, 0
      setp.eq.s32 v8, v7, 0
      xor.pred v9, 0, 0
      load v10, in[4]
      mov.pred v0[3], 0
    }
  }
  store out[0], v2
}

inputs {
  param 0x0
  param 0x0
  thread 00000000000000000000000000000000
}
