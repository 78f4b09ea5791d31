// Each warp scales 32 values by their largest magnitude, and narrows them to e4m3.
#include <cuda_bf16.h>
#include <cuda_fp8.h>

__global__ void quantise(const __nv_bfloat16* in, __nv_fp8_e4m3* out, float* scales, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float x = i < n ? __bfloat162float(in[i]) : 0.0f;
  float largest = fabsf(x);
  for (int step = 16; step > 0; step /= 2) largest = fmaxf(largest, __shfl_xor_sync(~0u, largest, step));
  const float scale = fmaxf(largest, 1e-10f) / 448.0f;
  if (i < n) out[i] = __nv_fp8_e4m3(x / scale);
  if (threadIdx.x % 32 == 0) scales[i / 32] = scale;
}
