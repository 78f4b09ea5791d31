// warpsmith corpus entry: 2
// title: front end -O3: a saturating sum of values that a loop of no passes would set always saturates
// id: 54562ed0d2
// verdict: front end wrong code
// fails: 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 by interpreter: 13.0.88, 13.5.79
// passes on sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: xor.b64+result add.s64+source+result setp.lt.u64+source+result selp.b64+source+constant
// levels: -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 0000000000000000a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build cuda sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: s64
  var v1: u64
  var v2: u64
  var v3: pred
  var v4: u64
  loop 0 {
    load v0, in[0]
    xor.b64 v1, v0, v0
  }
  add.s64 v2, v1, v0
  setp.lt.u64 v3, v2, v1
  selp.b64 v4, 0xffffffffffffffff, v2, v3
  store out[0], v4
}

inputs {
  thread 00000000000000000000000000000000
}
