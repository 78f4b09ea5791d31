// warpsmith corpus entry: 2
// title: ptxas -O1: cvt.s64.u32 then shl.b64 with a constant gets the upper half wrong
// id: 688551f395
// verdict: ptxas wrong code
// fails on sm_80 sm_86 sm_89 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88
// needs: cvt.s64.u32+result shl.b64+source+constant
// levels: -O1 -O2 -O3
// note: reported: https://example.com/bugs/2
// expected: ffffffff00000000a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: s64
  load v0, in[0]
  cvt.s64.u32 v1, v0
  shl.b64 v1, v1, 0
  store out[0], v1
}

inputs {
  thread ffffffff000000000000000000000000
}
