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
