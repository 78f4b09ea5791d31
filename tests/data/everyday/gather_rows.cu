__global__ void gather(const float* table, const long long* rows, float* out, int width) {
  for (int k = threadIdx.x; k < width; k += blockDim.x)
    out[blockIdx.x * width + k] = table[rows[blockIdx.x] * width + k];
}
