// fault: s/xor.b32/and.b32/
__global__ void stack_array(unsigned* x, unsigned n) {
  n = n % 13 + 1;
  // NVRTC has no alloca in C++.
  unsigned* copy;
  asm volatile("alloca.u64 %0, %1, 8; cvta.local.u64 %0, %0;" : "=l"(copy) : "l"(4ull * n));
#pragma unroll 1
  for (unsigned i = 0; i < n; ++i) copy[i] = x[i] ^ i;
  x[0] = copy[x[1] % n];
}
