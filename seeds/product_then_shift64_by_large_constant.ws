// warpsmith corpus entry: 2
// title: ptxas -O1: mul.lo.s64 then shl.b64 by a large constant does not give zero
// id: 0b04435780
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: mul.lo.s64+constant+result shl.b64+source+constant
// also needs: mad.lo.s64+constant+result shl.b64+source+constant
// also needs: selp.b64+constant+result shl.b64+source+constant
// levels: -O1 -O2 -O3
// expected: 0000000000000000a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u64
  var v1: u64
  var v2: u64
  load v0, in[0]
  mul.lo.s64 v1, v0, 1
  shl.b64 v2, v1, 0xd756fe1b
  store out[0], v2
}

inputs {
  thread 00000000000000800000000000000000
}
