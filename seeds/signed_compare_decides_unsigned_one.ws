// warpsmith corpus entry: 2
// title: ptxas -O1: a signed comparison that a branch tested is taken to decide the unsigned one
// id: b79df9a8bd
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// passes: 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a by interpreter: 13.5.79
// passes on sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: ld.global.u32+result ld.global.u32+result setp.gt.s32+source+result bra+source setp.gt.u32+source+result bra+source
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: a5a5a5a5000000000000000000000000
// expected: unchanged

warpsmith 3
build cuda sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: u32
  var v2: s32
  var v3: pred
  var v4: pred
  var v5: u32
  load v0, in[0]
  load v1, in[4]
  mov.b32 v2, v1
  setp.le.s32 v3, v1, v0
  if !v3 {
    setp.le.u32 v4, v1, v0
    @!v4 store out[0], v0
    @v4 load v1, in[8]
  } else {
    load v5, in[12]
  }
  store out[4], v5
  store out[8], v1
  store out[12], v2
}

inputs {
  thread 12bc00bc000000000000000000000000
}
