__global__ void rescale(const int* in, long long* out) {
  int i = threadIdx.x;
  out[i] = in[i] * 12 / 4 + (in[i] * 8 < 0);
}
