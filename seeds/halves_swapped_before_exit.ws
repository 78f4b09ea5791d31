// warpsmith corpus entry: 2
// title: ptxas -O1: a 64-bit value that takes its own low half as its high one, before a guarded exit, gets the new low half twice
// id: f523d69fff
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51, 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88, 13.5.79
// needs: ld.global.b64+result and.b32 setp.ne.u32 xor.pred mov.b64+unpacks+source+result setp.eq.or.u32 mov.b64+source
// levels: -O1 -O2 -O3
// note: CUDA C++ with no inline PTX reaches it.
// expected: d281030000000000a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u64
  var v1: pred
  var v2: u32
  var v3: u32
  load v0, in[0]
  hide.pred v1, 1
  if v1 {
    unpack.lo.b32.b64 v2, v0
    second.eq.or.u32 v1, 0, 0, v1
    load v3, in[8]
    pack.b64.b32 v0, v3, v2
    @v1 exit
  }
  store out[0], v0
}

inputs {
  thread 0000000000000000d281030000000000
}
