struct Options { bool clamp; int limit; const int* in; };
__global__ void limit(Options options, int* out) {
  int x = options.in[threadIdx.x];
  out[threadIdx.x] = (options.clamp ? min(x, options.limit) : x) ^ options.clamp;
}
