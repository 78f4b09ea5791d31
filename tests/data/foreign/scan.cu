// An inclusive prefix sum of one block, in dynamic shared memory.
extern __shared__ unsigned sums[];

__device__ __noinline__ unsigned earlier(const unsigned* from, unsigned step) {
  return threadIdx.x >= step ? from[threadIdx.x - step] : 0;
}

__global__ void scan(const unsigned* in, unsigned* out) {
  sums[threadIdx.x] = in[threadIdx.x];
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    const unsigned term = earlier(sums, step);
    __syncthreads();
    sums[threadIdx.x] += term;
  }
  out[threadIdx.x] = sums[threadIdx.x];
}
