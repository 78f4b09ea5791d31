// A sum of squares in 128 bits for each thread, and of their low words for the whole grid.
__global__ void reduction(const unsigned long long* in, unsigned long long* wide, unsigned* total, long long n) {
  const long long thread = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned long long low = 0, high = 0;
  for (long long i = thread; i < n; i += gridDim.x * blockDim.x) {
    asm("mad.lo.cc.u64 %0, %2, %2, %0; madc.hi.u64 %1, %2, %2, %1;" : "+l"(low), "+l"(high) : "l"(in[i]));
  }
  wide[2 * thread] = low;
  wide[2 * thread + 1] = high;
  atomicAdd(total, unsigned(low));
}
