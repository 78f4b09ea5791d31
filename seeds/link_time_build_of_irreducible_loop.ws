// warpsmith corpus entry: 2
// title: front end: a load in a loop with two entries makes it refuse its own code
// id: 4e17451be3
// verdict: front end reject
// fails: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.37, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// passes on sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// message: ERROR in nvvmCompileProgram NVVMERRORCOMPILATION
// message: error Broken function found compilation aborted
// needs: ld.b8+result mov.b16+source+result st.b16+source
// also needs: ld.b8+result cvt.s16.s8+source
// levels: -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 0000a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build cuda sm_90a -O3 -dlto

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: e4m3
  var v2: e4m3[2]
  var v3: e4m3x2
  load v0, in[0]
  loop 1+v0%9 side_entry {
    load v1, in[4] style 5
    mov.e4m3 v2[0], v1
    recast<1> v3, v2[0:1]
    store out[0], v3
  }
}

inputs {
  thread 00000000000000000000000000000000
}
