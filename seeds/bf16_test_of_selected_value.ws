// warpsmith corpus entry: 2
// title: ptxas -O1: setp.lt.bf16 of a value takes the result of the same test of a select that may give it
// id: bd065d7c37
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: ld.global.b16+result mov.b16+constant+result setp.lt.bf16+source selp.b16+source mov.b16+constant+result setp.lt.bf16+source
// levels: -O1 -O2 -O3
// expected: a5a5010000000000a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: bf16
  var v1: pred
  var v2: pred
  var v3: bf16
  var v4: bf16
  var v5: pred
  var v6: bf16
  var v7: u32
  load v0, in[2]
  setp.lt.bf16 v1, v0, 0
  setp.ne.bf16 v2, 1, 0
  load v3, in[6]
  selp.f16 v4, v3, v0, v2
  setp.lt.bf16 v5, v4, 0
  selp.f16 v6, 1, 0, v5
  store out[2], v6
  selp.b32 v7, 1, 0, v1
  store out[4], v7
}

inputs {
  thread 00000000000002800000000000000000
}
