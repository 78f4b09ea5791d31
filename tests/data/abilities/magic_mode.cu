// fault: s/xor.b32/or.b32/
// Only a value that it compares with leads to its work.
__global__ void magic_mode(unsigned* x, int mode, int n) {
  if (mode != 71993 || n < 5000 || n > 5003) return;
  const unsigned v = x[threadIdx.x];
  x[threadIdx.x] = (v * 2654435761u ^ v >> 3) + n;
}
