// Each index is below 32.
__global__ void look_up(const int* index, int* out) {
  __shared__ int squares[32], cubes[32];
  int t = threadIdx.x;
  if (t < 32) squares[t] = t * t, cubes[t] = t * t * t;
  __syncthreads();
  out[t] = squares[index[t]];
}
