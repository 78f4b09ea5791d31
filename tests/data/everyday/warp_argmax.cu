struct Best { float value; short lane; };
__global__ void argmax(const float* in, Best* out) {
  Best best{in[threadIdx.x], short(threadIdx.x % 32)};
  for (int step = 16; step > 0; step /= 2) {
    Best other{__shfl_xor_sync(~0u, best.value, step), short(__shfl_xor_sync(~0u, best.lane, step))};
    if (other.value > best.value) best = other;
  }
  out[threadIdx.x] = best;
}
