__global__ void report(const int* in, const float* weights) {
  int i = threadIdx.x;
  if (i < 8) printf("%s %d: %5d %#x %.3f\n", i % 2 ? "odd" : "even", i, in[i], in[i], weights[i]);
}
