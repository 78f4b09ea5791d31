// warpsmith corpus entry: 1
// title: front end -G or -Ofc=max: __dp2a_lo is refused
// id: 9d9a3204d4
// verdict: front end reject
// fails: 13.5.37
// passes: 12.9.86, 13.0.88, 13.2.51
// message: Error unsupported operation
// note: CUDA C++ with no inline PTX reaches it.
// expected: unchanged
// expected: unchanged

warpsmith 2
build cuda sm_90a -Ofc=max

kernel threads 1 in 16 out 16 {
  var v0: u32
  dp2a.lo.s32.s32 v0, 0, 0, 0
}

inputs {
  thread 00000000000000000000000000000000
}
