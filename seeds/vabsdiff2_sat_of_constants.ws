// warpsmith corpus entry: 2
// title: ptxas -O1: vabsdiff2.sat of constants gives zero, for sm_120
// id: 3d57366001
// verdict: ptxas wrong code
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a by interpreter: 13.0.88, 13.5.79
// fails on sm_120a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// fails on sm_121a by interpreter: 13.0.88, 13.5.79
// needs: mov.b32+constant+result mov.b32+constant+result mov.b32+constant+result mov.b32+source+result mov.b32+source+result mov.b32+source+result vabsdiff2.u32.u32.u32.sat+source
// levels: -O1 -O2 -O3
// expected: 01000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_120a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  vabsdiff2.u32.u32.u32.sat v0, 0, 1, 9
  store out[0], v0
}

inputs {
  thread 00000000000000000000000000000000
}
