// fault: s/0f3FB8AA3B/0f3FB9AA3B/
__global__ void power(float* x, const float* y) { x[threadIdx.x] = powf(x[threadIdx.x], y[threadIdx.x]); }
