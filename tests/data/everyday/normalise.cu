__global__ void normalise(float3* v) {
  float3 p = v[threadIdx.x];
  float length = sqrtf(p.x * p.x + p.y * p.y + p.z * p.z);
  v[threadIdx.x] = make_float3(p.x / length, p.y / length, p.z / length);
}
