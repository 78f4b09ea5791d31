// warpsmith corpus entry: 2
// title: ptxas -O1: an integer 1 that a branch chooses equals the bf16 1.0
// id: 0725676c6f
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: mov.b16+constant mov.b16+constant+result mov.b16+constant+result setp.eq.bf16+source
// levels: -O1 -O2 -O3
// expected: 00000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: s64
  var v1: pred
  var v2: u16
  var v3: pred
  var v4: u32
  load v0, in[0]
  setp.eq.s64 v1, v0, 0
  if !v1 {
    mov.b16 v2, 1
  }
  setp.eq.bf16 v3, v2, 0x3f80
  selp.b32 v4, 1, 0, v3
  store out[0], v4
}

inputs {
  thread 01000000000000000000000000000000
}
