// fault: s/e4m3.e4m3/e4m3.e5m2/
// target: sm_89
__global__ void narrow_product(float4* c, const uint4* a, const uint2* b) {
  const uint4 x = a[threadIdx.x];
  const uint2 y = b[threadIdx.x];
  float4 d = c[threadIdx.x];
  asm("mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(d.x), "+f"(d.y), "+f"(d.z), "+f"(d.w)
      : "r"(x.x), "r"(x.y), "r"(x.z), "r"(x.w), "r"(y.x), "r"(y.y));
  c[threadIdx.x] = d;
}
