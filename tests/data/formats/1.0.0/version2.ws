warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u16
  shr.s16 v0, 1, 0xff800000
  store out[0], v0
}

inputs {
  thread 00000000000000000000000000000000
}
