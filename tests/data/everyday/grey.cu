__global__ void grey(const uchar3* in, unsigned char* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = (77 * in[i].x + 150 * in[i].y + 29 * in[i].z) >> 8;
}
