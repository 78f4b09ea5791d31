// fault: s/store.d.sync.aligned.row/store.d.sync.aligned.col/
#include <mma.h>
using namespace nvcuda::wmma;
__global__ void warp_matrices(float* c, const half* a, const half* b) {
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, col_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  load_matrix_sync(left, a, 16);
  load_matrix_sync(right, b, 16);
  load_matrix_sync(sum, c, 16, mem_row_major);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(c + 256, sum, 16, mem_row_major);
}
