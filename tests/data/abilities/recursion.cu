// fault: s/xor.b32/and.b32/
__device__ unsigned tree(unsigned depth, unsigned x) {
  return depth == 0 ? x : (tree(depth - 1, x * 3) ^ depth) + tree(depth / 2, x + 1);
}
__global__ void recursion(unsigned* x) { x[threadIdx.x] = tree(x[threadIdx.x] % 4, x[threadIdx.x]); }
