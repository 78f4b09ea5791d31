// warpsmith corpus entry: 2
// title: CuTe DSL: an extern function that reads the active mask gives PTX that does not parse
// id: 5d6d7f4c85
// verdict: front end crash
// fails: cute-4.5.1, cute-4.6.0, cute-4.6.2
// passes: cute-4.9.1
// message: error NVVM backend compilation failed because error near syntax error
// message: Error ICE because error near syntax error
// needs: call
// levels: -G -O3
// expected: unchanged
// expected: unchanged

warpsmith 3
build cute sm_90a -O3 --fmad=true

kernel threads 1 in 16 out 16 {
  var v0: s16
  call extern style 47 {
    mov.b16 v0, 0
  }
}

inputs {
  thread 00000000000000000000000000000000
}
