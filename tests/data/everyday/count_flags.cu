__global__ void count(const bool* flags, int* counts) {
  int sum = 0;
  for (int k = 0; k < 4; ++k) sum += flags[4 * threadIdx.x + k] ? 1 : 0;
  counts[threadIdx.x] = sum;
}
