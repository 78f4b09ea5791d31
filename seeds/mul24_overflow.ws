// warpsmith corpus entry: 2
// title: front end -O3: mul24.lo.s32 of a value with itself is taken never to be negative
// id: 8d82833b65
// verdict: front end wrong code
// fails: 12.4.131, 12.9.86, 13.0.88, 13.1.115, 13.2.51
// passes: 13.5.37, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51
// passes on sm_80 sm_86 sm_89 sm_90 sm_100a sm_103a sm_120a sm_121a by interpreter: 13.5.79
// needs: mul24.lo.s32+result shr.s32+source
// levels: -O3
// expected: 80881bd7a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build cuda sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  var v1: u32
  load v0, in[0]
  mul24.lo.s32 v1, v0, v0
  shr.s32 v1, v1, 1
  store out[0], v1
}

inputs {
  thread 9066c1c2000000000000000000000000
}
