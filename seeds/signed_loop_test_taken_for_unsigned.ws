// warpsmith corpus entry: 2
// title: front end -O3: a loop counter's signed comparison with a value that is not zero becomes unsigned
// id: 27126fc2e8
// verdict: front end wrong code
// fails: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.37, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: setp.lt.s32+result st.b32+source
// levels: -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: unchanged
// expected: unchanged

warpsmith 3
build cuda sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: pred
  param v2: u32
  var v3: s32
  load v0, in[0]
  setp.eq.s32 v1, 0, v0
  if !v1 {
    loop v2%4, v3 {
      setp.lt.s32 v1, v3, v0
      @v1 store out[0], v0
    }
  }
}

inputs {
  param 0x10da0b
  thread fcffffff000000000000000000000000
}
