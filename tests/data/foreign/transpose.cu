// Through a padded tile, with the matrix in a struct that is passed by value.
struct Matrix {
  float* data;
  int rows;
  int columns;
};

__global__ void transpose(Matrix in, float* out) {
  __shared__ float tile[16][17];
  const int row = blockIdx.y * 16, column = blockIdx.x * 16;
  for (int y = threadIdx.y; y < 16; y += blockDim.y) {
    for (int x = threadIdx.x; x < 16; x += blockDim.x) {
      if (row + y < in.rows && column + x < in.columns) tile[y][x] = in.data[(row + y) * in.columns + column + x];
    }
  }
  __syncthreads();
  for (int y = threadIdx.y; y < 16; y += blockDim.y) {
    for (int x = threadIdx.x; x < 16; x += blockDim.x) {
      if (column + y < in.columns && row + x < in.rows) out[(column + y) * in.rows + row + x] = tile[x][y];
    }
  }
}
