#include <cuda_fp16.h>
__global__ void bias(const __half2* in, const __half2* bias, __half2* out) {
  out[threadIdx.x] = __hmax2(__hadd2(in[threadIdx.x], bias[threadIdx.x]), __float2half2_rn(0));
}
