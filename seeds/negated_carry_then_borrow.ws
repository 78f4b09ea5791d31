// warpsmith corpus entry: 2
// title: ptxas -O1: the negated result of addc, fed to subc, adds its carry in place of subtracting it
// id: 218b0ed91e
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: addc.s32+result neg.s32+source+result subc.s32+source
// levels: -O1 -O2 -O3
// expected: 5db81317a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: s32
  var v1: s32
  var v2: s32
  var v3: u32
  load v0, in[0]
  carry.add.upper.s32 v1, 0x5dde5f67, 1, v0, v0
  neg.s32 v2, v1
  carry.sub.upper.s32 v3, 0, v2, 0, 0
  store out[0], v3
}

inputs {
  thread a147ece8000000000000000000000000
}
