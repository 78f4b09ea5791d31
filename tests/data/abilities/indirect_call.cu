// fault: s/popc.b32/clz.b32/
__device__ int ones(int x) { return __popc(x); }
__device__ int mirror(int x) { return __brev(x); }
__device__ int (*table[2])(int) = {ones, mirror};
__global__ void indirect_call(int* x) { x[threadIdx.x] = table[threadIdx.x % 2](x[threadIdx.x]); }
