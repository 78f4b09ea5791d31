__global__ void hash(const unsigned* keys, unsigned* out, unsigned seed) {
  unsigned h = keys[threadIdx.x] ^ seed;
  h *= 0x9e3779b1u;
  h = (h << 13) | (h >> 19);
  out[threadIdx.x] = h ^ (h >> 16);
}
