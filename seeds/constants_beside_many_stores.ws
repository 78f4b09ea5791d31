// warpsmith corpus entry: 2
// title: ptxas -O1: a long row of stores of constants crashes it
// id: 1b597fef35
// verdict: ptxas crash
// fails: 13.5.79
// passes: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// fails on sm_90 sm_100a sm_103a: 13.5.79
// passes on sm_120a sm_121a: 13.5.79
// passes on sm_90 sm_100a sm_103a by interpreter: 13.0.88
// passes on sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// message: SIGSEGV
// needs: mov.b32+constant+result mov.b64+constant+result mov.b16+constant+result mov.b16+constant+result mov.b32+constant+result mov.b32+constant mov.b32+constant mov.b16+constant mov.b16+constant mov.b32+constant mov.b16+constant mov.b32+constant mov.b16+constant mov.u32+result ld.param.u64+result ld.param.u64+result mad.wide.u32+source+constant mad.wide.u32+source+constant st.global.b32+source st.global.b64+source st.global.b8+source st.global.b16+source st.global.b32+source and.b16+constant slct.b32.s32+constant ld.global.b16+result mov.b16+constant+result add.rn.f16+source+result mov.b32+source+result max.xorsign.abs.f16x2+source
// levels: -O1 -O2 -O3
// crashes at: 13.5.79 ptxas+0xb9cf54
// expected: 00000000a5a5a5a5000000000000000000a50000a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a50000000000a50000a5a5a5a500000000a5a5a5a5000000000000a5a50000a5a500000000000000000000a5a500000000fe7b0000a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 112 out 96 {
  var v0: s32
  var v1: s32
  var v2: u64
  var v3: u64
  var v4: s64
  var v5: u8
  var v6: f64
  var v7: f16
  var v8: bf16
  var v9: u16
  var v10: f64
  var v11: s16
  var v12: pred
  var v13: pred
  var v14: f32
  var v15: f32
  var v16: f32
  var v17: u32
  var v18: u8
  var v19: u8
  var v20: pred
  var v21: u8
  var v22: f32
  var v23: s32
  var v24: bf16x2
  var v25: bf16x2
  var v26: bf16
  var v27: u32
  var v28: s32
  var v29: u32
  var v30: bf16x2
  var v31: s16
  var v32: u16
  var v33: u16
  var v34: e4m3
  var v35: s32
  var v36: bf16
  var v37: s32
  var v38: f32
  var v39: bf16
  var v40: f16
  var v41: f16
  var v42: f16x2
  var v43: f16x2
  param v44: s32
  var v45: pred
  hide.b32 v0, 0
  store out[0], v1
  load v2, in[8]
  mov.b64 v3, 0
  store out[8], v4
  store out[16], v5
  mov.b64 v6, 0
  mov.f16 v7, 0
  store out[18], v8
  hide.b16 v9, 0
  load v10, in[24]
  load v11, in[64]
  setp.eq.s16 v12, 0, 0
  second.eq.and.s64 v13, 0, 0, 0
  load v14, in[28]
  mov.b32 v15, 127
  mov.b32 v16, 0
  store out[36], v17
  unpack.hi.b8.b16 v18, 0x3e1e
  load v19, in[28]
  setp.eq.f64 v20, 0, 0xc05affffffffffff
  mov.u8 v21, 0
  store out[40], v21
  mov.b32 v22, 0
  mov.b32 v23, 0
  load v24, in[32]
  min.f16x2 v25, 0, 0
  load v26, in[96]
  store out[42], v26
  mov.b32 v27, 0
  mad.wide.s16 v28, 11, 0, 0
  store out[48], v29
  call {
    mov.bf16x2 v30, 0
  }
  store out[56], v30
  store out[60], v31
  and.b16 v33, v32, 255
  cast.e4m3.f32 v34, 0x3e3db5d4
  store out[64], v33
  store out[68], v35
  store out[72], v36
  slct.b32.s32 v38, 0, 0x3f800000, v37
  store out[74], v33
  store out[76], v39
  store out[80], v38
  load v40, in[44]
  add.rn.f16 v41, v40, 0x7bfe
  pack.b32.b16 v42, v41, v40
  max.xorsign.abs.f16x2 v43, 0, v42
  store out[84], v43
  setp.eq.s32 v45, 0, v44
}

inputs {
  param 0x0
  thread 00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000
}
