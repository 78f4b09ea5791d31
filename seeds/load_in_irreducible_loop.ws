// warpsmith corpus entry: 2
// title: front end -O3: a load in a loop with two entries makes it refuse its own code, without -dlto
// id: cbc3cf91bb
// verdict: front end reject
// fails: 13.0.88, 13.5.79
// fails on sm_89 sm_90: 13.0.88, 13.5.79
// passes on sm_100a sm_103a sm_120a sm_121a: 13.0.88
// message: error Broken function found compilation aborted
// needs: ld.b8+result cvt.s16.s8+source
// levels: -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: unchanged
// expected: unchanged

warpsmith 3
build cuda sm_90a -O3

kernel threads 1 in 80 out 16 {
  param v0: u32
  var v1: e4m3
  var v2: u16
  loop 1+v0%4 side_entry {
    load v1, in[65] style 5
    cast.s16.e4m3 v2, v1
  }
}

inputs {
  param 0x0
  thread 0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000
}
