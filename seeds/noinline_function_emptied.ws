// warpsmith corpus entry: 2
// title: front end -O3 -rdc: a function that returns a struct with an array leaves the array unwritten
// build: cuda sm_90a -O3 -rdc=true
// verdict: front end wrong code
// fails: 13.0.88, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: setp.eq.s32+constant
// levels: -O3
// expected: 0000000000000000a5a5a5a5a5a5a5a5000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build cuda sm_90a -O3 -rdc=true

kernel threads 1 in 16 out 160 {
  var v0: s64
  var v1: s32
  var v2: pred
  var v3: s64[16]
  call noinline style 1 {
    mov.b64 v0, v0
    setp.eq.s32 v2, v1, 0
    selp.b64 v3[0], 0, 0, v2
  }
  store out[0], v0
  store<16> out[16], v3[0:1] by 16
  store out[144], v1
}

inputs {
  thread 00000000000000000000000000000000
}
// Written by warpsmith reduce, checksum 3022fb095efe72ed
