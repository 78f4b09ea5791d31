// fault: s/atom.global.add.v4.f32\(.*\){\([^{,]*\),\([^{,]*\),\([^{]*\)$/atom.global.add.v4.f32\1{\3,\2,\4/
__global__ void vector_atomics(float4* sums, const float4* in) { atomicAdd(sums + threadIdx.x % 4, in[threadIdx.x]); }
