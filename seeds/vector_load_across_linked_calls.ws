// warpsmith corpus entry: 2
// title: ptxas -O1 -rdc: with few registers, halves of a vector load are swapped across two calls
// id: bf745dec74
// verdict: ptxas wrong code
// fails: 13.0.88
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: mad.wide.u32 mad.wide.u32 ld.global.v4.b16+result setp.ne.s16 st.param.b16+source st.param.b16+source st.param.b16+source st.param.b16+source ld.param.b16+result ld.param.b16+result ld.param.b16+result ld.param.b16+result st.global.b16+source st.global.b16+source st.global.b16+source st.global.b16+source
// also needs: setp.eq.s32 mad.wide.u32 mad.wide.u32 cvt.rni.s32.f16 ld.global.v2.b16+result mov.b16+source+result mov.b16+result setp.ne.bf16 st.b16+source st.b16+source ld.b16+result ld.b16+result st.volatile.b16+source st.volatile.b16+source st.global.b16+source
// levels: -O1 -O2 -O3
// expected: 0f000000000000000000000000000000
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3 -maxrregcount=24 -rdc=true

kernel threads 1 in 32 out 16 {
  var v0: u16[4]
  local v1: u16
  var v2: pred
  var v3: u32[3]
  var v4: u32
  load<4> v0[0:1], in[0]
  setp.ne.s16 v2, v1, 0
  if v2 {
    call {
      load<3> v3[0:1], in[8] by 4
      mov.b16 v0[0], 0
    }
  }
  call style 11 {
    mov.b32 v4, 0
  }
  store out[0], v0[0]
  store out[2], v0[1]
  store out[4], v0[2]
  store out[6], v0[3]
  store out[8], v3[0]
  store out[12], v4
}

inputs {
  thread 0f00000000000000000000000000000000000000000000000000000000000000
}
