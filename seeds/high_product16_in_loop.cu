// warpsmith corpus entry: 2
// title: front end: a loop of 17 high products of 16 bits takes exponential time
// build: cuda sm_90a -O3
// verdict: front end hang
// fails: 12.9.86, 13.0.88, 13.2.51, 13.5.37
// fails on sm_80 sm_86 sm_89 sm_90: 13.0.88
// passes on sm_100a sm_103a sm_120a sm_121a by interpreter: 13.0.88
// note: CUDA C++ with no inline PTX reaches it.
// note: Each pass about triples the time: 13 take 14 s.
// expected: 0301
// expected: unchanged

// launch: --kernel k --arg zeros:2 --arg hex:ffff
extern "C" __global__ void k(unsigned short* out, const unsigned short* in) {
  unsigned short x = in[0];
  for (int i = 0; i < 17; ++i) {
    x = (0xb8f5u * x) >> 16;
    out[0] = x;
  }
}
