// warpsmith corpus entry: 2
// title: ptxas -O1: two mad.lo.s64 by constants multiply those in 32 bits
// id: 3ab850e7bf
// verdict: ptxas wrong code
// fails: 12.8.93, 12.9.86, 13.0.88, 13.2.51
// passes: 13.5.79
// fails on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88
// passes on sm_80 sm_86 sm_89 sm_90 sm_90a sm_100a sm_103a sm_120a sm_121a by interpreter: 13.5.79
// needs: mad.lo.s64+constant+result mad.lo.s64+source+constant
// also needs: ld.global.s64+result add.s64+source+result mad.lo.s64+source+constant
// levels: -O1 -O2 -O3
// expected: 72ea282c8e15d753a5a5a5a5a5a5a5a5
// expected: unchanged

warpsmith 3
build ptx sm_90a -O3

kernel threads 1 in 16 out 16 {
  var v0: u64
  var v1: u64
  var v2: u64
  load v0, in[0]
  mad.lo.s64 v1, v0, 0x7fffffff, 0
  mad.lo.s64 v2, 0x7fffffff, v1, 0
  store out[0], v2
}

inputs {
  thread 72ea282c000000000000000000000000
}
