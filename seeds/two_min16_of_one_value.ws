// warpsmith corpus entry: 2
// title: ptxas -O1: two min.s16 of one value store a wrong value from VIMNMX.S16x2
// id: b964467a4f
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.37
// passes on sm_89 by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// fails on sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 12.9.86, 13.0.88, 13.1.115, 13.2.51, 13.5.79
// needs: ld.global.s16+result min.s16+source selp.b16+source
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: c8a0a5a5a5a5a5a50000a5a5a5a5a5a5
// expected: unchanged

warpsmith 2
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u16
  var v1: s16
  var v2: s16
  var v3: u32
  var v4: pred
  var v5: u16
  var v6: u16
  var v7: s16
  load v0, in[0]
  load v1, in[2]
  min.s16 v2, v0, v1
  cast.s32.e4m3 v3, 0
  testp.finite.f32 v4, v3
  load v5, in[4]
  selp.b16 v6, v5, v1, v4
  min.s16 v7, v6, v0
  store out[0], v2
  store out[8], v7
}

inputs {
  thread 0000c8a0000000000000000000000000
}
