// fault: s/rsqrt.approx/rcp.approx.ftz/
// It needs a block of 192 threads, and dynamic shared memory.
__global__ void root_mean_square(float* x, float epsilon) {
  extern __shared__ float squares[];
  if (blockDim.x != 192) return;
  const float own = x[threadIdx.x];
  squares[threadIdx.x] = own * own;
  __syncthreads();
  float sum = 0;
#pragma unroll 1
  for (int i = 0; i < 192; ++i) sum += squares[i];
  x[threadIdx.x] = own * rsqrtf(sum / 192 + epsilon);
}
