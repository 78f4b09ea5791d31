extern "C" __global__ void $NAME(uint64_t* out, uint64_t zero, uint32_t first_chunk, uint32_t give_values) {
  uint64_t hash = 0;
  for (uint32_t i = threadIdx.x; i < $COUNT; i += blockDim.x) {
    const uint64_t index = uint64_t(first_chunk + blockIdx.x) * $COUNT + i;
$CONVERT
    if (give_values) out[i] = bits;
$CANONICAL
    hash += HashTerm(bits, index);
  }
  if (!give_values) atomicAdd(out + blockIdx.x, hash);
}
