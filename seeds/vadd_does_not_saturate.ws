// warpsmith corpus entry: 2
// title: ptxas, any level: vadd.sat does not saturate an unsigned sum
// id: 9219f1446e
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: vadd.u32.u32.u32.sat.min st.global.b32
// levels: -O0 -O1 -O2 -O3
// expected: 01000000a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u32
  vadd.u32.u32.u32.sat.min v0, 0x80000000, 0x80000000, 1
  store out[0], v0
}

inputs {
  thread 00000000000000000000000000000000
}
