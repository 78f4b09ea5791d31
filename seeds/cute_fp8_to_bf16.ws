// warpsmith corpus entry: 2
// title: CuTe DSL: fp8 to bf16 does not compile
// verdict: front end crash
// fails: cute-4.6.0
// passes: cute-4.6.2, cute-4.9.0, cute-4.9.0-cu13
// fails on sm_100a sm_103a sm_120a sm_121a: cute-4.6.2
// passes on sm_90 by interpreter: cute-4.6.2
// message: error DestTy too small for FPExt
// message: error NVVM backend compilation failed
// expected: 0000a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build cute sm_90a -O3 --fmad=true

kernel threads 1 in 16 out 16 {
  var v0: e4m3
  var v1: bf16
  load v0, in[0]
  cast.bf16.e4m3 v1, v0
  store out[0], v1
}

inputs {
  thread 00000000000000000000000000000000
}
