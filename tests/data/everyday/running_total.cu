__device__ unsigned long long total;
__device__ int largest = -1;
__global__ void accumulate(const int* in) {
  atomicAdd(&total, (unsigned long long)(in[threadIdx.x] & 0xffff));
  atomicMax(&largest, in[threadIdx.x]);
}
