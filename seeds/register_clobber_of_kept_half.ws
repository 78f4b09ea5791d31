// warpsmith corpus entry: 2
// title: ptxas -O1: a load takes the register of the half of a 64-bit value that is kept
// id: 8cffaf6bf2
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88
// passes: 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a by interpreter: 12.9.86, 13.0.88, 13.1.115
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a by interpreter: 13.2.51, 13.5.79
// passes on sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: mov.b64+constant+result add.s32+constant mov.b32+constant mov.b64+unpacks+source+result mov.b64+source+result st.global.b64+source
// levels: -O1
// expected: a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a50000000014daffffa5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O1

kernel threads 1 in 16 out 32 {
  var v0: f16
  var v1: s32
  var v2: u64
  var v3: u32
  loop 1 {
    load v0, in[0]
    cvt.s32.s16 v1, v0
    unpack.lo.b32.b64 v3, v2
    pack.b64.b32 v2, v3, v1
  }
  store out[16], v2
}

inputs {
  thread 14da0000000000000000000000000000
}
