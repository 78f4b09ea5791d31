// warpsmith corpus entry: 2
// title: ptxas -O1: a byte of a value is wrong in the branch where setp.ne.s64 finds it equal to a constant
// id: e05f61cfd4
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// passes: 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.5.79
// needs: ld.global.s64+result setp.ne.s64+source+constant+result bra+source mov.b64+unpacks+source
// levels: -O1 -O2 -O3
// expected: ffa5a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: s64
  var v1: pred
  var v2: u8[8]
  load v0, in[0]
  setp.ne.s64 v1, v0, 0xffffffffffff8000
  if !v1 {
    recast<8> v2[0:1], v0
    store out[0], v2[4]
  }
}

inputs {
  thread 0080ffffffffffff0000000000000000
}
