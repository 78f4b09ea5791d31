// warpsmith corpus entry: 2
// title: ptxas -O1: szext.clamp.s32 by a parameter reads the wrong constant bank, before sm_90
// id: d85961b066
// verdict: ptxas wrong code
// fails on sm_80 sm_86 by interpreter: 13.0.88, 13.5.79
// fails on sm_89 by interpreter: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.79
// passes on sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: ld.param.u32+result szext.clamp.s32+source+result st.global.b32+source
// levels: -O1 -O2 -O3
// expected: 00000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_89 -O3

kernel threads 1 in 16 out 16 {
  param v0: u32
  var v1: u32
  szext.clamp.s32 v1, 1, v0
  store out[0], v1
}

inputs {
  param 0x0
  thread 00000000000000000000000000000000
}
