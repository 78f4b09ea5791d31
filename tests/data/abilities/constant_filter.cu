// fault: s/taps+8/taps+4/
__constant__ int taps[3];
__global__ void constant_filter(int* out, const int* in) {
  const int i = threadIdx.x;
  out[i] = in[i] * taps[0] + in[i + 1] * taps[1] + in[i + 2] * taps[2];
}
