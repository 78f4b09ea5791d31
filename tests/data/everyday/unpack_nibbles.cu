__global__ void unpack(const unsigned* packed, float scale, float4* out) {
  unsigned w = packed[threadIdx.x];
  auto at = [&](int k) { return scale * (int((w >> (4 * k)) & 15) - 8); };
  out[threadIdx.x] = make_float4(at(0), at(1), at(2), at(3));
}
