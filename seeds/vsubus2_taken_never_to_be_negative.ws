// warpsmith corpus entry: 2
// title: front end -O3: __vsubus2 of a constant is taken never to set the top bit
// id: af67421e1b
// verdict: front end wrong code
// fails: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.37, 13.5.79
// fails on sm_86 sm_89 by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// passes on sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: vsub2.u32.u32.u32.sat setp.lt.s32+constant
// levels: -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 00000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build cuda sm_80 -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: s32
  var v2: pred
  load v0, in[0]
  vsub2.u32.u32.u32.sat v1, 0x80000001, v0, 0
  setp.lt.s32 v2, v1, 0
  @v2 store out[0], v0
}

inputs {
  thread 00000000000000000000000000000000
}
