__global__ void point(float* base, int stride, float** pointers) {
  pointers[threadIdx.x] = base + threadIdx.x * stride;
}
