// warpsmith corpus entry: 2
// title: ptxas -O1 -rdc: a select between two loaded values in a linked function is dropped
// id: b297aa1370
// verdict: ptxas wrong code
// passes on sm_90 sm_90a by interpreter: 13.0.88, 13.5.79
// fails on sm_100a sm_103a sm_121a by interpreter: 13.5.79
// passes on sm_100a sm_103a sm_121a by interpreter: 13.0.88
// fails on sm_120a by interpreter: 13.5.37, 13.5.79
// passes on sm_120a by interpreter: 13.0.88
// needs: ld.param.b64 ld.param.b64 ld.param.b32 ld.param.b32 ld.param.b32 mov.u32 mul.wide.u32 add.s64 add.s64 mov.u32 mov.u32 mad.lo.s32 mul.wide.u32 mov.b64 cvta.global.u64 add.s64 st.global.b32 mov.b64 cvta.global.u64 add.s64 st.global.b32 mov.b64 cvta.global.u64 add.s64 st.global.b32 mov.b64 cvta.global.u64 add.s64 st.global.b32 st.param.b64 st.param.b64 st.param.b64 st.param.b64 st.param.b64 st.param.b64 st.param.b64 st.param.b32 call.uni ld.param.b32 ld.b32 st.b32 st.b32
// levels: -O1 -O2 -O3
// note: The front end may be the one at fault. It reads the selected address of a parameter with ld.param, and ISA 9.1 asks for ld.local.
// expected: 1f7e9133a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build cuda sm_120a -O3 -rdc=true

kernel threads 1 in 16 out 16 {
  var v0: s32
  var v1: u32
  param v2: u32
  var v3: pred
  param v4: u32
  param v5: u32
  var v6: u32
  var v7: f16
  mov.b32 v0, 0
  call extern style 6 {
    mov.b32 v1, v0
    setp.eq.s32 v3, v2, 0
    selp.b32 v6, v4, v5, v3
    store out[0], v6
  }
  set.eq.f16.s32 v7, v1, 0
}

inputs {
  param 0x69d481
  param 0x0
  param 0x33917e1f
  thread 00000000000000000000000000000000
}
