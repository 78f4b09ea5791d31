// fault: s/xor.b32/and.b32/
__global__ void stack_array(unsigned* x, unsigned n) {
  n = n % 13 + 1;
  unsigned* copy = (unsigned*)__builtin_alloca(4 * n);
#pragma unroll 1
  for (unsigned i = 0; i < n; ++i) copy[i] = x[i] ^ i;
  x[0] = copy[x[1] % n];
}
