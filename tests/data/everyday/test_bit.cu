__global__ void test(const unsigned* words, const int* bits, int* out) {
  int i = threadIdx.x;
  out[i] = ((1u << bits[i]) != 0) + ((words[i] >> bits[i]) & 1);
}
