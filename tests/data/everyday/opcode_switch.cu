__global__ void apply(const int* in, int* out, int operation) {
  int x = in[threadIdx.x];
  switch (operation) {
    case 0: x ^= 5; break;
    case 1: x &= 6; break;
    default: __builtin_unreachable();
  }
  out[threadIdx.x] = x;
}
