// warpsmith corpus entry: 2
// title: ptxas -O1: abs.s64 of a negative value is taken to be negative
// build: ptx sm_90a -O3
// verdict: ptxas wrong code
// fails: 13.2.51, 13.5.79
// passes: 12.9.86, 13.0.88
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.5.79
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88
// needs: abs.s64+result setp.lt.s64+source+constant
// levels: -O1 -O2 -O3
// expected: 0100000000000080a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: s64
  var v1: s64
  var v2: pred
  load v0, in[0]
  abs.s64 v1, v0
  setp.lt.s64 v2, v1, 0
  @!v2 store out[0], v0
}

inputs {
  thread 01000000000000800000000000000000
}
