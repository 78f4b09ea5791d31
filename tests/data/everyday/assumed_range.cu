__global__ void bucket(const int* in, int* out) {
  int x = in[threadIdx.x];
  __builtin_assume(x >= 0 && x < 1024);
  out[threadIdx.x] = x / 4 + (x > 5000);
}
