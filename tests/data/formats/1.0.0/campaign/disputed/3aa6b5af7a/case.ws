warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  cnot.b32 v0, 0
}

inputs {
  thread 00000000000000000000000000000000
}
