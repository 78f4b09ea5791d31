warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  popc.b32 v0, 0
}

inputs {
  thread 00000000000000000000000000000000
}
// Written by warpsmith reduce, checksum d20c57883ce79158
