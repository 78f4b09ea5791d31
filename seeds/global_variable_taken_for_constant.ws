// warpsmith corpus entry: 2
// title: ptxas, any level: isspacep.global takes a variable for a constant, as it counts the module's constants again for each kernel
// id: cf7df5203a
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86
// passes: 13.0.88, 13.2.51, 13.5.79
// needs: cvta.global.u64 prefetchu.L1 ldu.global.u32 isspacep.global selp.b32 xor.b32
// levels: -O0 -O1 -O2 -O3
// note: The module has 128 bytes of constants, and the code rules out 384 bytes from their start. The driver puts the variable there.
// expected: 0000807fa5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

neighbour threads 32 in 64 out 128 {
  var v0: u32
  var v1: u32
  var v2: u32
  var v3: u32
  constant.u32 v1, v0 style 7
  constant.u8 v3, v2 style 1
}

kernel threads 1 in 16 out 16 {
  var v0: u32
  uniform.u32 v0, 0
  store out[0], v0
}

neighbour threads 32 in 16 out 48 {
}

neighbour threads 32 in 16 out 16 {
}

inputs {
  thread 00000000000000000000000000000000
}
