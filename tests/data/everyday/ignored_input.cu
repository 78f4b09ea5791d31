__global__ void forward(const int* x, const int* bias, int* out) {
  int value = x[threadIdx.x], shift = bias[threadIdx.x];
  out[threadIdx.x] = value > 0 ? value : 0;
}
