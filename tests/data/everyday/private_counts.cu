// Each class is below 8.
__global__ void tally(const int* classes, int* out) {
  int counts[8] = {}, weights[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  for (int k = 0; k < 3; ++k) ++counts[classes[3 * threadIdx.x + k]];
  int sum = 0;
  for (int k = 0; k < 8; ++k) sum += counts[k] * weights[k];
  out[threadIdx.x] = sum;
}
