// warpsmith corpus entry: 2
// title: front end -O3: a function that takes a struct by value returns the wrong array of it
// build: cuda sm_90a -O3
// verdict: front end wrong code
// fails: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.37, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: setp.eq.s32 setp.eq.f32 mov.b64 mov.b64
// levels: -O3
// expected: 00000000a5a5a5a5a5a5a5a5a5a5a5a50000400000000000a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build cuda sm_90a -O3

kernel threads 1 in 16 out 32 {
  var v0: pred
  var v1: f32[8]
  var v2: u32[3]
  var v3: u32[11]
  var v4: u32[9]
  var v5: pred
  var v6: u64[2]
  var v7: u32
  var v8: u64
  mov.pred v0, 0
  load<2> v1[6:1], in[0] by 4
  load v2[0], in[8]
  load v3[3], in[12]
  mov.b32 v4[0], v3[0]
  store out[0], v1[0]
  setp.eq.s32 v5, 0, 0
  call noinline style 10 {
    setp.eq.f32 v0, 0, v1[6]
    pack.b64.b32<1,2> v6[1:-3,-1], v4[6:1,2], v2[0:1,2]
    mov.b32 v3[7+v7%4], 0
    @!v5 store out[8], v6[1]
  }
  pack.b64.b32 v8, v3[3], 0
  store out[16], v8
}

inputs {
  thread 00000000000000000000000000004000
}
