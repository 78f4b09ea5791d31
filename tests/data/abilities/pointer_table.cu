// fault: s/min.s32/max.s32/
__global__ void pointer_table(int* out, const int* const* rows, const int* index) {
  out[threadIdx.x] = min(rows[index[threadIdx.x]][threadIdx.x], rows[0][1]);
}
