// What a printed CUDA kernel may start with; routes/print/helpers.h says how it is cut up. The text
// is printed as it stands, so a new layout would change the source of every seed.

#include <cuda_fp16.h>  // Needed by: _half 2half
#include <cuda_bf16.h>  // Needed by: bfloat16
#include <cuda_fp8.h>  // Needed by: __nv_fp8
#include <cuda_fp6.h>  // Needed by: __nv_fp6
#include <cuda_fp4.h>  // Needed by: __nv_fp4
#include <cuda/barrier>  // Needed by: cuda::barrier<
#include <cuda/ptx>  // Needed by: cuda::ptx::

// Under nvcc the C library has its own idea of int64_t, hence the namespace. Always needed.
namespace warpsmith {

using int8_t = signed char;
using uint8_t = unsigned char;
using int16_t = short;
using uint16_t = unsigned short;
using int32_t = int;
using uint32_t = unsigned;
using int64_t = long long;
using uint64_t = unsigned long long;

// Needed by: Vector<
template <class T, int N> struct alignas(sizeof(T) * N) Vector { T lane[N]; };

// Needed by: Limits<
template <class T> struct Limits {
  static constexpr bool is_signed = T(-1) < T(0);
  static constexpr T highest = T(~0ull >> (64 - 8 * sizeof(T) + is_signed));
  static constexpr T lowest = T(~highest);
};

// Needed by: clamp_to<
template <class To, class From> __device__ To clamp_to(From x) {
  if (Limits<From>::is_signed && int64_t(x) < int64_t(Limits<To>::lowest)) return Limits<To>::lowest;
  return x > From(0) && uint64_t(x) > uint64_t(Limits<To>::highest) ? Limits<To>::highest : To(x);
}

// Needed by: fits<
// C++ leaves a float that is out of an integer's range undefined; PTX clamps it.
template <class To, class From> __device__ bool fits(From x) {
  return x > From(Limits<To>::lowest) && x < From(Limits<To>::highest);
}
template <class To, class From> __device__ To out_of_range(From x) {
  if (x != x) return sizeof(From) == 8 || sizeof(To) == 8 ? To(1ull << (8 * sizeof(To) - 1)) : To(0);
  return x > From(0) ? Limits<To>::highest : Limits<To>::lowest;
}

// Needed by: can_divide(
template <class T> __device__ bool can_divide(T a, T b) {
  return b != 0 && !(Limits<T>::is_signed && a == Limits<T>::lowest && b == T(-1));
}

// Needed by: insert_bits(
template <class T> __device__ T insert_bits(T field, T base, uint32_t position, uint32_t length) {
  const T mask = ((T(1) << length) - 1) << position;
  return (base & ~mask) | (field << position & mask);
}

// Needed by: minimum(
// fmin may give either of two zeros. With --ftz a subnormal equals zero, so only the signs are used.
template <class T> __device__ T minimum(T a, T b) { return a == 0 && b == 0 ? copysign(T(0), signbit(a) ? a : b) : fmin(a, b); }

// Needed by: maximum(
// fmax may give either of two zeros. With --ftz a subnormal equals zero, so only the signs are used.
template <class T> __device__ T maximum(T a, T b) { return a == 0 && b == 0 ? copysign(T(0), signbit(a) ? b : a) : fmax(a, b); }

// Needed by: half2_bits(
__device__ inline uint32_t half2_bits(__half2_raw x) { return x.x | uint32_t(x.y) << 16; }

// Needed by: as_half2(
__device__ inline __half2 as_half2(uint32_t x) { return __half2_raw{uint16_t(x), uint16_t(x >> 16)}; }

// Needed by: bfloat162_bits(
__device__ inline uint32_t bfloat162_bits(__nv_bfloat162_raw x) { return x.x | uint32_t(x.y) << 16; }

// Needed by: as_bfloat162(
__device__ inline __nv_bfloat162 as_bfloat162(uint32_t x) {
  return __nv_bfloat162_raw{uint16_t(x), uint16_t(x >> 16)};
}

// Needed by: from_storage<
template <class T> __device__ T from_storage(decltype(T::__x) bits) { T x; x.__x = bits; return x; }

// Conversions in integer arithmetic, as frameworks write them. Needed by: twiddled_narrow<
// To nearest even, and at most Ceiling: infinity, or the largest number.
template <int E, int M, uint32_t Ceiling> __device__ uint32_t twiddled_narrow(float x) {
  constexpr uint32_t bias = (1 << (E - 1)) - 1, dropped = 23 - M;
  const uint32_t sign = __float_as_uint(x) >> 31 << (E + M), magnitude = __float_as_uint(x) & 0x7fffffff;
  if (magnitude > 0x7f800000) return (1 << (E + M)) - 1;
  if (magnitude < (128 - bias) << 23) {
    // Adding a large power of two makes the FPU round to the subnormals' spacing.
    constexpr uint32_t large = (128 - bias + dropped) << 23;
    return sign | (__float_as_uint(__fadd_rn(__uint_as_float(magnitude), __uint_as_float(large))) - large);
  }
  const uint32_t rebased = magnitude - ((127 - bias) << 23);
  return sign | min((rebased + (1 << (dropped - 1)) - 1 + (rebased >> dropped & 1)) >> dropped, Ceiling);
}

// Needed by: twiddled_widen<
template <int E, int M, bool HasInfinity> __device__ float twiddled_widen(uint32_t x) {
  constexpr uint32_t ones = (1 << (E + M)) - 1, bias = (1 << (E - 1)) - 1;
  const uint32_t shifted = (x & ones) << (23 - M);
  const bool special = (x & ones) >= (HasInfinity ? ones >> M << M : ones);
  const float scaled = __fmul_rn(__uint_as_float(shifted), __uint_as_float((254 - bias) << 23));
  return __uint_as_float((special ? shifted | 0x7f800000 : __float_as_uint(scaled)) | x >> (E + M) << 31);
}

// Needed by: twiddled_bfloat16(
__device__ inline __nv_bfloat16 twiddled_bfloat16(float x) {
  const uint32_t bits = __float_as_uint(x);
  return __ushort_as_bfloat16(x != x ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

// Needed by: twiddled_from_bfloat16(
__device__ inline float twiddled_from_bfloat16(__nv_bfloat16 x) { return __uint_as_float(uint32_t(__bfloat16_as_ushort(x)) << 16); }

// Needed by: twiddled_half_of_e5m2(
__device__ inline __half twiddled_half_of_e5m2(uint8_t x) { return __ushort_as_half(x << 8); }

// Needed by: twiddled_byte_to_half(
__device__ inline __half twiddled_byte_to_half(uint8_t x) { return __hsub_rn(__ushort_as_half(0x6400 | x), __ushort_as_half(0x6400)); }

// Needed by: twiddled_short_to_float(
__device__ inline float twiddled_short_to_float(int16_t x) { return __fsub_rn(__int_as_float(0x4b400000 + x), 12582912.0f); }

// Needed by: twiddled_scale(
__device__ inline float twiddled_scale(uint8_t x) { return __uint_as_float(uint32_t(x) << 23 | (x == 0 || x == 255) << 22); }

// Needed by: twiddled_e2m1(
// Counts the midpoints below it; a tie goes to the even code.
__device__ inline __nv_fp4_e2m1 twiddled_e2m1(float x) {
  const float m = fabsf(x);
  const int code = (m > 0.25f) + (m >= 0.75f) + (m > 1.25f) + (m >= 1.75f) + (m > 2.5f) + (m >= 3.5f) + (m > 5.0f);
  return from_storage<__nv_fp4_e2m1>(x != x ? 7 : code | __float_as_uint(x) >> 31 << 3);
}

// Needed by: TensorMap
struct alignas(64) TensorMap { uint64_t opaque[16]; };

// Needed by: BlockBarrier
using BlockBarrier = cuda::barrier<cuda::thread_scope_block>;

// Needed by: shared_address(
__device__ inline uint32_t shared_address(const void* p) { return uint32_t(__cvta_generic_to_shared(p)); }

// Needed by: from_shared<
template <class T> __device__ T* from_shared(uint32_t address) { return (T*)__cvta_shared_to_generic(address); }

// Needed by: match_all(
template <class T> __device__ uint32_t match_all(uint32_t members, T x) { int same; return __match_all_sync(members, x, &same); }
// Always needed.
// The kernels go here.

}  // namespace warpsmith
