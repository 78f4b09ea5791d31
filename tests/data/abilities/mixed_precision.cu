// fault: s/fma.rm/fma.rp/
// target: sm_120a
__global__ void mixed_precision(float4* out, const ushort2* halves, const float* in) {
  const ushort2 h = halves[threadIdx.x];
  const float c = in[threadIdx.x] / 3;
  float4 r;
  asm("add.rz.f32.bf16 %0, %1, %2;" : "=f"(r.x) : "h"(h.y), "f"(c));
  asm("sub.sat.f32.f16 %0, %1, %2;" : "=f"(r.y) : "h"(h.x), "f"(c));
  asm("fma.rm.f32.f16 %0, %1, %2, %3;" : "=f"(r.z) : "h"(h.x), "h"(h.y), "f"(c));
  asm("fma.rn.sat.f32.bf16 %0, %1, %2, %3;" : "=f"(r.w) : "h"(h.y), "h"(h.x), "f"(c));
  out[threadIdx.x] = r;
}
