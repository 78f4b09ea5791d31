// warpsmith corpus entry: 2
// title: ptxas -O1: setp.eq.ftz.f32 that decides a select in a branch loses .ftz
// id: f13e346319
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// passes: 13.5.79
// passes on sm_80 sm_86 sm_89 by interpreter: 13.0.88, 13.5.79
// fails on sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88
// passes on sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.5.79
// needs: ld.param.f32+result ld.global.b32+result setp.eq.ftz.f32+result selp.b32+source+result st.global.b32+source
// levels: -O1 -O2 -O3
// expected: 9503bd3ea5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  param v0: f32
  var v1: pred
  var v2: f32
  var v3: pred
  setp.ne.f32 v1, 0, v0
  load v2, in[0]
  call {
  }
  setp.eq.ftz.f32 v3, v2, 1
  if v1 {
    selp.b32 v2, v0, v2, v3
    store out[0], v2
  }
  mov.b32 v2, 0
}

inputs {
  param 0x3ebd0395
  thread 00000000000000000000000000000000
}
