// warpsmith corpus entry: 1
// title: ptxas, any level: popc.b32 crashes it
// id: f523dfdfe2
// verdict: ptxas crash
// fails: 13.0.88
// message: SIGSEGV
// note: reported: https://example.com/bugs/1
// expected: unchanged
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  popc.b32 v0, 0
}

inputs {
  thread 00000000000000000000000000000000
}
