// warpsmith corpus entry: 2
// title: ptxas -O1: abs.f16x2 then min.xorsign.abs.f16x2 flips the sign
// id: 04ba783564
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// passes: 13.5.37
// fails on sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51
// passes on sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.5.79
// needs: abs.f16x2+result min.xorsign.abs.f16x2+source
// also needs: abs.f16x2+result max.xorsign.abs.f16x2+source
// levels: -O1 -O2 -O3
// expected: e937aa47a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f16x2
  var v1: f16x2
  var v2: f16x2
  load v0, in[0]
  abs.f16x2 v1, v0
  min.xorsign.abs.f16x2 v2, v1, v1
  store out[0], v2
}

inputs {
  thread e9b7aa47000000000000000000000000
}
