__global__ void to_pixels(const float* in, int* out) {
  unsigned char level = (unsigned char)(in[threadIdx.x] * 64.0f);
  out[threadIdx.x] = level + (short)in[threadIdx.x];
}
