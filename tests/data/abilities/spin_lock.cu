// fault: s/xor.b32/or.b32/
__global__ void spin_lock(int* lock, volatile unsigned* total, const unsigned* in) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  *total = *total ^ in[threadIdx.x];
  __threadfence();
  atomicExch(lock, 0);
}
