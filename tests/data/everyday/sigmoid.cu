__global__ void sigmoid(const float* in, float* out) {
  out[threadIdx.x] = 1.0f / (1.0f + expf(-in[threadIdx.x]));
}
