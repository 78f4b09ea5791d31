struct Pair { short key; long long value; };
__global__ void order(Pair* pairs) {
  Pair a = pairs[2 * threadIdx.x], b = pairs[2 * threadIdx.x + 1];
  pairs[2 * threadIdx.x] = a.key < b.key ? a : b;
  pairs[2 * threadIdx.x + 1] = a.key < b.key ? b : a;
}
