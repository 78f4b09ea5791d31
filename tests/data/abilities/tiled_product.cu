// fault: 0,/fma.rn.f32\(.*\),\(.*\),\(.*\),\(.*\);/s//fma.rn.f32\1,\2,\2,\4;/
// It needs a block of two dimensions, and sizes that agree with the strides.
__global__ void tiled_product(float* c, const float* a, const float* b, int m, int n, int k, int lda, int ldb) {
  __shared__ float left[8][8], right[8][8];
  if (lda < k || ldb < n || k % 8 != 0) return;
  const int row = blockIdx.y * 8 + threadIdx.y, column = blockIdx.x * 8 + threadIdx.x;
  float sum = 0;
  for (int at = 0; at < k; at += 8) {
    left[threadIdx.y][threadIdx.x] = a[row * lda + at + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(at + threadIdx.y) * ldb + column];
    __syncthreads();
    for (int i = 0; i < 8; ++i) sum += left[threadIdx.y][i] * right[i][threadIdx.x];
    __syncthreads();
  }
  if (row < m && column < n) c[row * n + column] = sum;
}
