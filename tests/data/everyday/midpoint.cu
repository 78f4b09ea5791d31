__global__ void midpoint(const int* low, const int* high, int* out) {
  int i = threadIdx.x;
  out[i] = (low[i] + high[i]) / 2 + (low[i] + 1 > low[i]);
}
