// warpsmith corpus entry: 2
// title: front end -O3: shl.b32 by 16 then dp2a.hi.s32.s32 loses the shift
// build: cuda sm_90a -O3
// verdict: front end wrong code
// fails: 13.5.37, 13.5.79
// passes: 12.9.86, 13.0.88, 13.1.115, 13.2.51
// fails on sm_80 sm_86 sm_89 sm_90 by interpreter: 13.5.79
// passes on sm_80 sm_86 sm_89 sm_90 by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51
// passes on sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: shl.b32+constant+result dp2a.hi.s32.s32+source
// levels: -O3
// expected: 1e000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build cuda sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: u32
  var v2: u32
  load v0, in[0]
  shl.b32 v1, v0, 16
  dp2a.hi.s32.s32 v2, 1, v1, 0
  store out[0], v2
}

inputs {
  thread 1e030000000000000000000000000000
}
