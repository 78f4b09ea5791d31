// warpsmith corpus entry: 2
// title: ptxas -O1: the upper half of a half that was packed with zero is not zero
// id: 3b7b59c668
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: ld.b16+result mov.b16+constant+result cvt.u32.u16+source+result cvt.u32.u16+source+result shl.b32+source+result or.b32+source+result mov.b32+unpacks+source
// levels: -O1 -O2 -O3
// expected: 0000a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u16
  var v1: u32
  var v2: u16
  call style 2 {
    mov.b16 v0, 1
  }
  pack.or.b32.b16 v1, v0, 0
  unpack.hi.b16.b32 v2, v1
  store out[0], v2
}

inputs {
  thread 00000000000000000000000000000000
}
