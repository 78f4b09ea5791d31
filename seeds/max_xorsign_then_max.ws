// warpsmith corpus entry: 2
// title: ptxas -O1: max.xorsign.abs.f16x2 then max.f16 become one max, which loses the sign
// id: 5091eb7112
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.79
// passes on sm_86 sm_89 sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// fails on sm_90 sm_90a sm_100a sm_103a by interpreter: 13.0.88, 13.5.79
// needs: max.xorsign.abs.f16x2+result mov.b32+unpacks+source+result max.f16+source
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 0000a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f16x2
  var v1: u16
  var v2: f16
  max.xorsign.abs.f16x2 v0, 0xbc00, 1
  unpack.lo.b16.b32 v1, v0
  max.f16 v2, v1, 0
  store out[0], v2
}

inputs {
  thread 00000000000000000000000000000000
}
