// warpsmith corpus entry: 2
// title: ptxas -O1: abs.s64 then neg.s64 then max.s64 with a negative constant always gives the constant
// id: 47b33bb2c4
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a by interpreter: 13.0.88, 13.5.79
// passes on sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: abs.s64+result neg.s64+source+result max.s64+source+constant
// also needs: abs.s64+result neg.s64+source+result set.ge.bf16.s64+source+constant
// levels: -O1 -O2 -O3
// expected: 0000000000000000a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u64
  var v1: s64
  var v2: s64
  var v3: s64
  load v0, in[0]
  abs.s64 v1, v0
  neg.s64 v2, v1
  max.s64 v3, 0xfffffffbffffffff, v2
  store out[0], v3
}

inputs {
  thread 00000000000000000000000000000000
}
