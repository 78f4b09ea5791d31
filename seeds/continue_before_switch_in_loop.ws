// warpsmith corpus entry: 2
// title: front end -O3: setp.ne.s32 with a constant then guarded continue (in branch, in loop) crashes it
// id: 84efeb3916
// verdict: front end crash
// fails: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.37, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_100a sm_103a sm_120a sm_121a: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// message: SIGSEGV
// needs: setp.ne.s32+constant+result bra+source
// levels: -O3
// crashes at: 12.9.86 libnvrtc.so.12+0x1da9b73
// crashes at: 13.0.88 libnvrtc.so.13+0x1fbe093
// crashes at: 13.1.115 libnvrtc.so.13+0x223cab3
// crashes at: 13.2.51 libnvrtc.so.13+0x22b4aa3
// crashes at: 13.5.79 libnvrtc.so.13+0x32d89b3
// note: CUDA C++ with no inline PTX reaches it.
// expected: unchanged
// expected: unchanged

warpsmith 2
build cuda sm_90a -O3

kernel threads 1 in 16 out 16 {
  param v0: u32
  var v1: s32
  var v2: pred
  var v3: u32
  var v4: u32
  var v5: s8
  switch v0%2 case {
    loop v0%3, v1 {
      setp.ne.s32 v2, v1, 0
      @v2 continue
      load v3, in[0]
      switch v3%2 case {
        load v4, in[4]
      } case {
        cvt.s8.s32 v5, v4
        store out[0], v5
      }
    }
  } case {
  }
}

inputs {
  param 0x0
  thread 00000000000000000000000000000000
}
