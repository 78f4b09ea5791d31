// warpsmith corpus entry: 2
// title: front end: __nv_cvt_double_to_e8m0 with __NV_NOSAT saturates on overflow, where it should give a NaN
// id: 1f83a63028
// verdict: front end wrong code
// fails: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.37, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: cast.rz.nosat.ue8m0.f64
// levels: -G -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: ffa5a5a5a5a5a5a5a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build cuda sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: ue8m0
  cast.rz.nosat.ue8m0.f64 v0, 0x7f00016effe07f05
  store out[0], v0
}

inputs {
  thread 00000000000000000000000000000000
}
