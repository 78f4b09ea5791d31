// fault: s/xor.b32/and.b32/
// The block that draws the last ticket does the work, so the counter must start at zero.
__global__ void last_block(unsigned* counter, unsigned* out, const unsigned* in) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) is_last = atomicAdd(counter, 1) == gridDim.x - 1;
  __syncthreads();
  if (is_last) out[threadIdx.x] = (in[threadIdx.x] ^ in[threadIdx.x + 1]) * 3 + in[threadIdx.x + 2];
}
