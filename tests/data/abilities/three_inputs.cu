// fault: s/min.NaN.abs/min.NaN/
// target: sm_100a
__global__ void three_inputs(float2* out, const float4* in) {
  const float4 v = in[threadIdx.x];
  float2 r;
  asm("max.f32 %0, %1, %2, %3;" : "=f"(r.x) : "f"(v.x), "f"(v.y), "f"(v.z));
  asm("min.NaN.abs.f32 %0, %1, %2, %3;" : "=f"(r.y) : "f"(v.y), "f"(v.z), "f"(v.w));
  out[threadIdx.x] = r;
}
