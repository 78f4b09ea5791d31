// warpsmith corpus entry: 2
// title: ptxas -O1: cvt.sat.f32.f16 then mov.b32 to parts then abs.f16 flips the sign
// id: b6779c017f
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: cvt.sat.f32.f16+result mov.b32+unpacks+source+result abs.f16+source
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: 0000a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f16
  var v1: f32
  var v2: u16
  var v3: bf16
  load v0, in[0]
  cvt.sat.f32.f16 v1, v0
  unpack.lo.b16.b32 v2, v1
  abs.f16 v3, v2
  store out[0], v3
}

inputs {
  thread e4190000000000000000000000000000
}
