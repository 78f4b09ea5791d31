// warpsmith corpus entry: 1
// title: ptxas -O1: half of a 64-bit value from one branch is lost when another sets its other half
// note: Modelled on a public report against CuTe DSL, and then reduced.
// build: ptx sm_90a -O3
// verdict: ptxas wrong code
// fails: driver-13.0, 12.8.93, 13.0.88
// passes: 13.2.51
// expected: 80008000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 32 out 16 {
  var v0: s32
  var v1: pred
  var v2: u32
  var v3: u32
  var v4: f32
  var v5: bf16
  var v6: u32
  var v7: f32
  var v8: bf16
  var v9: u32
  var v10: u32
  var v11: u32
  var v12: u32
  var v13: f32
  var v14: bf16
  var v15: u32
  var v16: u32
  var v17: f32
  var v18: bf16
  var v19: u32
  var v20: u32
  var v21: u64
  var v22: u64
  var v23: u64
  var v24: pred
  var v25: bf16
  var v26: u32
  var v27: u32
  var v28: u32
  var v29: u32
  var v30: u32
  var v31: u8
  var v32: u32
  var v33: u8
  var v34: u32
  var v35: u8
  var v36: u32
  var v37: u8
  load v0, in[0]
  setp.eq.s32 v1, v0, 0
  if v1 {
    load v2, in[4]
    or.b32 v3, v2, 1
    cast.lo.f32.f16x2 v4, v3
    cvt.rn.bf16.f32 v5, v4
    cvt.s32.s16 v6, v5
    load v7, in[8]
    cvt.rn.bf16.f32 v8, v7
    cvt.s32.s16 v9, v8
    or.b32 v10, v9, v6
    load v11, in[12]
    or.b32 v12, v11, 1
    cast.lo.f32.f16x2 v13, v12
    cvt.rn.bf16.f32 v14, v13
    cvt.s32.s16 v15, v14
    load v16, in[16]
    cast.lo.f32.f16x2 v17, v16
    cvt.rn.bf16.f32 v18, v17
    cvt.s32.s16 v19, v18
    or.b32 v20, 1, v19
    pack.b64.b32 v21, v15, 0
    pack.b64.b32 v22, v10, 0
    pack.b64.b32 v23, v20, 0
  }
  setp.eq.s32 v24, v0, 0
  if v24 {
    load v25, in[20]
    cvt.s32.s16 v26, v25
    unpack.lo.b32.b64 v27, v22
    pack.b64.b32 v22, v27, v26
    load v28, in[24]
    unpack.lo.b32.b64 v29, v23
    pack.b64.b32 v23, v29, v28
  }
  unpack.lo.b32.b64 v30, v22
  cvt.s8.s32 v31, v30
  store out[0], v31
  unpack.hi.b32.b64 v32, v22
  cvt.s8.s32 v33, v32
  store out[1], v33
  unpack.lo.b32.b64 v34, v21
  cvt.s8.s32 v35, v34
  store out[2], v35
  unpack.hi.b32.b64 v36, v23
  cvt.s8.s32 v37, v36
  store out[3], v37
}

inputs {
  thread 0000000000000000000000000000000000000000000000000000000000000000
}
