// fault: s/max.f32/min.f32/
__global__ void compare_and_swap(int* top, const float* in) {
  int seen = atomicAdd(top, 0), expected;
  do {
    expected = seen;
    seen = atomicCAS(top, expected, __float_as_int(fmaxf(__int_as_float(expected), in[threadIdx.x])));
  } while (seen != expected);
}
