// It is for Hopper and later only.
__global__ void __cluster_dims__(2) rank(unsigned* out) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = __clusterRelativeBlockRank();
}
