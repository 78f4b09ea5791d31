// warpsmith corpus entry: 2
// title: ptxas -O1: abs.s64 then sub.cc.s64 gives the wrong borrow
// id: c4d3870021
// verdict: ptxas wrong code
// fails: 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_100a sm_103a by interpreter: 13.0.88, 13.5.79
// fails on sm_90a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// passes on sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: abs.s64+result sub.cc.s64+source
// levels: -O1 -O2 -O3
// expected: 0000000000000000a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: s64
  var v1: s64
  load v0, in[0]
  abs.s64 v1, v0
  carry.sub.upper.s64 v0, 0, 0, v1, 0
  store out[0], v0
}

inputs {
  thread 00000000000000000000000000000000
}
