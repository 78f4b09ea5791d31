// warpsmith corpus entry: 2
// title: CuTe DSL: an extern function that reads a volatile local does not compile
// verdict: front end crash
// fails: cute-4.6.0, cute-4.6.2
// passes: cute-4.5.1, cute-4.9.0, cute-4.9.0-cu13
// fails on sm_80 sm_86 sm_89 sm_90 sm_100a sm_103a sm_120a sm_121a: cute-4.6.2
// message: error NVVM backend compilation failed
// needs: call
// levels: -G -O3
// expected: unchanged
// expected: unchanged

warpsmith 2
build cute sm_90a -O3 --fmad=true

kernel threads 1 in 16 out 16 {
  var v0: u8
  call extern style 8 {
    mov.u8 v0, 0
  }
}

inputs {
  thread 00000000000000000000000000000000
}
