// warpsmith corpus entry: 2
// title: ptxas -O1: mul.rn.f16 then max.NaN.xorsign.abs.f16 with a constant loses the sign
// id: 0a8410296a
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: mul.rn.f16+result mov.b16+constant+result max.NaN.xorsign.abs.f16+source
// also needs: sub.rn.f16x2+result mov.b32+constant+result max.NaN.xorsign.abs.f16x2+source
// levels: -O1 -O2 -O3
// expected: 0080a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: f16
  var v1: f16
  mul.rn.f16 v0, 0, 0xa200
  max.NaN.xorsign.abs.f16 v1, 0, v0
  store out[0], v1
}

inputs {
  thread 00000000000000000000000000000000
}
