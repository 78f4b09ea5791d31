__global__ void error(const int* a, const int* b, int* out) {
  int i = threadIdx.x, distance = abs(a[i] - b[i]);
  out[i] = distance >= 0 ? distance : -1;
}
