// warpsmith corpus entry: 2
// title: ptxas -O3: a chain of comparisons of each other's masks hangs it
// id: 1fcf57576f
// verdict: ptxas hang
// fails: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.37, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_100a sm_103a sm_120a sm_121a: 13.0.88, 13.5.79
// needs: mov.u32 mov.u32 mov.u32 cvt.u32.u32 sub.u32 ld.global.b8 cvt.u32.u8 and.b32 or.b32 min.u32 and.b32 setp.le.s32 selp.b32 setp.eq.u32 selp.b32 neg.s32 setp.eq.s32 selp.b32 neg.s32 sub.u32 and.b32 cvt.sat.s16.u32 setp.lt.s16 selp.u32 ld.global.nc.s32 mov.b32 mov.b32 and.b32 and.b32 bfe.u32 add.u32 min.u32 max.u32 mad.hi.u16 sub.s16+negates ld.global.b16 cvt.s32.s16 add.cc.u32 addc.u32 and.b32 shr.u32 add.u32 and.b32 add.u32 setp.lt.s32 exit cvt.sat.s8.u16 ld.global.b16 cvt.u16.u16 setp.le.u16 bra exit cvt.sat.u16.s8 ld.global.nc.b32 setp.le.s16 sub.s32 mov.u16 mov.u32 setp.eq.u32 selp.b32 neg.s32 mul24.hi.s32 setp.lt.s32 sub.u16 brev.b32 ld.global.b32 setp.gt.u32 shr.s32 ld.global.b32 bfind.u32 and.b32 add.u32 ld.global.b32 not.b32 or.b32 shr.s32 setp.eq.u32 selp.b32 neg.s32 lop3.b32 setp.eq.s32 bra bra bra bra bra setp.gt.s32 bra mov.u32 selp.u32 st.global.b32 setp.ne.u32 bra and.b32 shr.u32 add.u32 mad.hi.cc.s32 madc.hi.s32 xor.b32 shl.b32 shr.s32 and.b32 shr.u32 add.u32 brev.b32 setp.eq.s32 add.s32 setp.gt.s32 exit bra setp.gt.s32 selp.u32 setp.gt.u32 add.s32 mov.b32 mov.b32 mad.hi.cc.s32 madc.hi.s32 xor.b32 bra bra or.pred mov.pred
// expected: unchanged
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 64 out 96 {
  var v0: u32
  tid v1: u32
  var v2: u32
  var v3: u32
  var v4: u8
  var v5: u32
  var v6: u32
  var v7: u32
  var v8: u32
  var v9: u32
  var v10: pred
  var v11: u32
  var v12: pred
  var v13: u32
  var v14: s32
  var v15: pred
  var v16: u32
  var v17: s32
  var v18: u32
  var v19: u32
  var v20: s16
  var v21: pred
  var v22: s32
  var v23: u32
  var v24: u32
  var v25: u32
  var v26: u32
  var v27: u16
  var v28: s16
  var v29: u16
  var v30: s32
  var v31: u32
  var v32: u32
  var v33: u32
  var v34: u32
  var v35: u32
  var v36: pred
  var v37: s8
  var v38: u16
  var v39: u16
  var v40: pred
  var v41: u16
  var v42: u32
  var v43: pred
  var v44: pred
  var v45: u32
  var v46: s32
  var v47: s32
  var v48: pred
  var v49: u32
  var v50: pred
  var v51: s32
  var v52: u32
  var v53: u32
  var v54: u32
  var v55: u32
  var v56: u32
  var v57: u32
  var v58: u32
  var v59: s32
  var v60: pred
  var v61: u32
  var v62: s32
  var v63: u32
  var v64: pred
  var v65: u32
  var v66: u32
  var v67: u32
  var v68: pred
  var v69: u32
  var v70: u32
  var v71: u32
  var v72: s32
  var v73: u32
  var v74: u32
  var v75: u32
  var v76: u32
  var v77: pred
  var v78: pred
  var v79: pred
  mov.u32 v0, 0 style 1
  cvt.u32.u32 v2, v1 style 3
  sub.u32 v3, 0x2f42fa5, v2 style 7
  load v4, in[12] style 4
  cvt.u32.u8 v5, v4 style 6
  and.b32 v6, v5, 0xffff
  or.b32 v7, v6, 1 style 9
  min.u32 v8, v7, 0x7fffffff
  and.b32 v9, v8, 0xffff style 10
  setp.le.s32 v10, v3, v9 style 1
  selp.b32 v11, 0xffffffff, 0, v10 style 9
  setp.eq.u32 v12, v11, 0 style 10
  selp.b32 v13, 1, 0, v12 style 8
  neg.s32 v14, v13 style 2
  setp.eq.s32 v15, v14, 0 style 4
  selp.b32 v16, 1, 0, v15 style 3
  neg.s32 v17, v16 style 7
  sub.u32 v18, v17, v17 style 6
  and.b32 v19, v18, 1 style 2
  cvt.sat.s16.u32 v20, v19 style 9
  setp.lt.s16 v21, v20, 0 style 1
  selp.u32 v8, v0, 0x5b4970a2, v21 style 6
  load v22, uniform[20] style 5
  extract.u32 v23, 1, 30, v18
  add.u32 v24, v9, v23 style 11
  min.u32 v25, v24, 0xfffff style 6
  max.u32 v26, v25, 0 style 4
  mad.hi.u16 v27, v20, 1, v20 style 6
  sub.s16 v28, 0, v27 style 3
  load v29, in[24] style 3
  cvt.s32.s16 v30, v29 style 11
  carry.add.alone.u32 v18, v30, v14 style 11
  and.b32 v31, v26, 0xffffff
  shr.u32 v32, v31, 24 style 9
  add.u32 v33, v32, 0x435e979f style 10
  and.b32 v34, v33, 255 style 9
  add.u32 v35, v34, 1 style 6
  setp.lt.s32 v36, v22, v35 style 1
  @v36 exit style 7
  cvt.sat.s8.u16 v37, v29 style 5
  load v38, in[38]
  cvt.u16.u16 v39, v38 style 3
  setp.le.u16 v40, v28, v39 style 9
  if v40 style 9 {
    @v40 exit style 9
    cvt.sat.u16.s8 v41, v37 style 2
    load v42, in[40] style 11
    setp.le.s16 v43, v28, v39 style 8
    @v43 sub.s32 v42, v42, 0 style 4
    mov.u16 v38, v41 style 7
    mov.u32 v16, v42 style 8
  }
  setp.eq.u32 v44, v26, 0 style 1
  selp.b32 v45, 1, 0, v44 style 8
  neg.s32 v46, v45 style 5
  mul24.hi.s32 v47, v26, v46 style 4
  setp.lt.s32 v48, v47, 0 style 9
  @v48 sub.u16 v27, v27, v27 style 8
  brev.b32 v45, v45 style 3
  load v49, in[44] style 4
  setp.gt.u32 v50, v46, v49 style 2
  shr.s32 v51, v45, 31 style 11
  load v52, in[52] style 10
  bfind.u32 v53, v52 style 2
  and.b32 v54, v53, 0xfff style 1
  add.u32 v55, v54, 1 style 11
  load v56, in[16] style 4
  not.b32 v57, v56 style 3
  or.b32 v58, v56, v57 style 7
  shr.s32 v59, v58, 8 style 7
  setp.eq.u32 v60, v59, 0 style 11
  selp.b32 v61, 1, 0, v60 style 7
  neg.s32 v62, v61 style 5
  lop3.b32 v63, 0xfffff, v55, v62, 63 style 3
  setp.eq.s32 v64, v63, 0 style 2
  if v64 style 14 {
    if v44 style 23 {
      and.b32 v65, v56, 0xffff
      shr.u32 v66, v65, 16 style 8
      add.u32 v67, v66, 0xaf58ab43 style 3
      carry.hi.from_product.s32 v52, v67, v51, v67, v51 style 5
    } else {
      setp.gt.s32 v68, v63, 0x555f6bf6 style 1
      if !v68 style 3 {
        mov.u32 v69, 0x80000001 style 1
        selp.u32 v70, 0x3ffff, v69, v64
        store out[80], v70
        setp.ne.u32 v68, 0x555f6bf6, v63 style 10
      }
    }
  }
  shl.b32 v71, v55, 8 style 3
  shr.s32 v72, v71, 8 style 2
  and.b32 v73, v72, 0x1fff style 5
  shr.u32 v74, v73, 13 style 9
  add.u32 v75, v74, 0x80000000 style 4
  brev.b32 v76, v75 style 2
  setp.eq.s32 v77, v76, 0 style 3
  add.s32 v74, 0x80000000, v74 style 3
  setp.gt.s32 v78, v76, 0 style 4
  @!v77 exit style 11
  if v50 style 4 {
    @!v10 setp.gt.s32 v78, v76, 0 style 8
    selp.u32 v75, 1, v75, v78
    setp.gt.u32 v78, 0, v76 style 7
    add.s32 v71, 0x80000000, v74 style 7
    carry.hi.from_product.s32 v74, v71, v71, 0xffffffff, 3 style 3
  }
  if v78 style 19 {
    or.pred v79, v78, v60 style 1
    mov.pred v78, v79 style 1
  }
}

inputs {
  thread beb491d7010000801a6482023f0000000100008098161f04f6ff0000ffffff7f9b0100000100000001000000dfde6057941d000000f0ffff0000000000000000
}
