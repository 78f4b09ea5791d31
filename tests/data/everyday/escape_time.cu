__global__ void escape(const float2* points, int* steps) {
  float2 c = points[threadIdx.x];
  float x = 0, y = 0;
  int n = 0;
  for (; n < 12 && x * x + y * y < 4; ++n) {
    float next = x * x - y * y + c.x;
    y = 2 * x * y + c.y;
    x = next;
  }
  steps[threadIdx.x] = n;
}
