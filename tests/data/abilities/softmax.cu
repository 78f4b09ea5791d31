// fault: s/max.f32/add.f32/
__global__ void softmax(float* out, const float* in, int columns, int stride) {
  const float* row = in + blockIdx.x * stride;
  float top = -1e30f, sum = 0;
  for (int i = threadIdx.x; i < columns; i += 32) top = fmaxf(top, row[i]);
  for (int lane = 16; lane > 0; lane /= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, lane));
  for (int i = threadIdx.x; i < columns; i += 32) sum += __expf(row[i] - top);
  for (int lane = 16; lane > 0; lane /= 2) sum += __shfl_xor_sync(~0u, sum, lane);
  for (int i = threadIdx.x; i < columns; i += 32)
    out[blockIdx.x * stride + i] = __expf(row[i] - top) / sum;
}
