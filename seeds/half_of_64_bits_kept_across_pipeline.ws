// warpsmith corpus entry: 1
// title: ptxas -O2: the upper half of a 64-bit value is lost in the loop of a TMA pipeline
// id: 8cffaf6bf2
// verdict: ptxas wrong code
// fails: 13.0.88
// passes: 12.8.93, 12.9.86, 13.2.51, 13.5.37
// expected: a5a5a5a5a5a5a5a50000000000000000
// expected: unchanged
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  tensor u8<16> box <32>
  tile 32 slice 16
  var v0: f32
  var v1: u64
  var v2: u32
  tma_load tile0, tensor0[0] passes 1 {
    load v0, in[4]
    unpack.hi.b32.b64 v2, v1
    pack.b64.b32 v1, v0, v2
  }
  store out[8], v1
}

inputs {
  thread 00000000000000000000000000000000
  tensor 00000000000000000000000000000000
}
