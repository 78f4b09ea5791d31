__global__ void copy(const int* in, int* out, int offset) {
  const int* from = (const int*)__builtin_assume_aligned(in + offset, 16);
  for (int k = 0; k < 4; ++k) out[4 * threadIdx.x + k] = from[4 * threadIdx.x + k];
}
