// fault: s/popc.b32/clz.b32/
__global__ void active_lanes(int* count, const int* in) {
  if (in[threadIdx.x] & 1) {
    const unsigned lanes = __activemask();
    if (threadIdx.x % 32 == __ffs(lanes) - 1) atomicAdd(count, __popc(lanes));
  }
}
