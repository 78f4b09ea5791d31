// warpsmith corpus entry: 2
// title: ptxas -O1: a chain of carries on a value that its branch knows to be zero loses a carry
// id: af03413e1a
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// passes: 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.5.79
// needs: ld.global.s32+result setp.ne.s32+source+constant+result bra+source not.b32+source+result add.cc.s32+source
// also needs: ld.global.s64+result setp.ne.s64+source+constant+result bra+source not.b64+source
// also needs: ld.global.b32+result setp.ne.s32+source+constant+result ret+source not.b32+source not.b16+result st.global.b16+source
// levels: -O1 -O2 -O3
// expected: ffffffffa5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: s32
  var v1: pred
  var v2: u32
  load v0, in[0]
  setp.ne.s32 v1, v0, 0
  if !v1 {
    not.b32 v2, v0
    carry.add.third.s32 v0, v2, 0, v2, 0
    store out[0], v0
  }
}

inputs {
  thread 00000000000000000000000000000000
}
