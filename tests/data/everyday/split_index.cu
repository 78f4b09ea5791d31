__global__ void split(const int* index, int width, int2* out) {
  int i = threadIdx.x;
  out[i] = make_int2(index[i] / width, width != 0 ? index[i] % width : -1);
}
