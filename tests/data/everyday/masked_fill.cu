__global__ void fill(int* out, const int* in, const bool* mask, bool invert, int value) {
  int i = threadIdx.x;
  out[i] = (mask[i] != invert ? value : in[i]) ^ mask[i];
}
