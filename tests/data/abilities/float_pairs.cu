// fault: s/add\(.rn\)*.f32x2/mul.rn.f32x2/
// target: sm_100a
__global__ void float_pairs(float2* out, const float2* in) {
  const float2 a = in[threadIdx.x], b = in[threadIdx.x + 32];
  out[threadIdx.x] = __fadd2_rn(__ffma2_rn(a, b, a), __fmul2_rz(make_float2(-a.y, -a.x), b));
}
