#line 1 "assumptions"
#ifdef __CUDA_ARCH__
template <int> [[noreturn]] __host__ __device__ void __false_assumption() { for (;;) asm volatile("trap;"); }
#define __builtin_unreachable() __false_assumption<__LINE__>()
#define __builtin_assume(...) ((__VA_ARGS__) ? void() : __false_assumption<__LINE__>())
#define __assume(...) __builtin_assume(__VA_ARGS__)
template <int Line> __host__ __device__ void* __assumed_alignment(const volatile void* pointer,
    unsigned long long alignment, unsigned long long offset = 0) {
  if (((unsigned long long)pointer - offset) % alignment != 0) __false_assumption<Line>();
  return (void*)pointer;
}
#define __builtin_assume_aligned(...) __assumed_alignment<__LINE__>(__VA_ARGS__)
#endif
#line 1 "kernel.cu"
