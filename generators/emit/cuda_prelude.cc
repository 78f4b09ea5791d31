#include "generators/emit/cuda_prelude.h"

#include <array>
#include <ranges>
#include <string_view>

#include "absl/strings/str_replace.h"
#include "generators/emit/launches.h"
#include "ir/text.h"

namespace warpsmith {
namespace {

struct Helper {
  std::string_view needed_by;  // A piece of text in the code.
  std::string_view definition;
};

// A helper may use those above it.
constexpr auto kHelpers = std::to_array<Helper>({
    {"__half", "#include <cuda_fp16.h>\n"},
    {"2half", "#include <cuda_fp16.h>\n"},
    {"bfloat16", "#include <cuda_bf16.h>\n"},
    {"__nv_fp8", "#include <cuda_fp8.h>\n"},
    // In a namespace of their own, as under nvcc the C library has its own idea of int64_t.
    {"", R"(
namespace warpsmith {

using int8_t = signed char;
using uint8_t = unsigned char;
using int16_t = short;
using uint16_t = unsigned short;
using int32_t = int;
using uint32_t = unsigned;
using int64_t = long long;
using uint64_t = unsigned long long;
)"},
    {"Vector<", R"(
template <class T, int N> struct alignas(sizeof(T) * N) Vector { T lane[N]; };
)"},
    {"Limits<", R"(
template <class T> struct Limits {
  static constexpr bool is_signed = T(-1) < T(0);
  static constexpr T highest = T(~0ull >> (64 - 8 * sizeof(T) + is_signed));
  static constexpr T lowest = T(~highest);
};
)"},
    {"clamp_to<", R"(
template <class To, class From> __device__ To clamp_to(From x) {
  if (Limits<From>::is_signed && int64_t(x) < int64_t(Limits<To>::lowest)) return Limits<To>::lowest;
  return x > From(0) && uint64_t(x) > uint64_t(Limits<To>::highest) ? Limits<To>::highest : To(x);
}
)"},
    {"fits<", R"(
// C++ leaves a float that is out of an integer's range undefined; PTX clamps it.
template <class To, class From> __device__ bool fits(From x) {
  return x > From(Limits<To>::lowest) && x < From(Limits<To>::highest);
}
template <class To, class From> __device__ To out_of_range(From x) {
  if (x != x) return sizeof(From) == 8 || sizeof(To) == 8 ? To(1ull << (8 * sizeof(To) - 1)) : To(0);
  return x > From(0) ? Limits<To>::highest : Limits<To>::lowest;
}
)"},
    {"can_divide(", R"(
template <class T> __device__ bool can_divide(T a, T b) {
  return b != 0 && !(Limits<T>::is_signed && a == Limits<T>::lowest && b == T(-1));
}
)"},
    {"insert_bits(", R"(
template <class T> __device__ T insert_bits(T field, T base, uint32_t position, uint32_t length) {
  const T mask = ((T(1) << length) - 1) << position;
  return (base & ~mask) | (field << position & mask);
}
)"},
    {"minimum(", R"(
// fmin may give either of two zeros.
template <class T> __device__ T minimum(T a, T b) { return a == 0 && b == 0 ? -(-a - b) : fmin(a, b); }
)"},
    {"maximum(", R"(
// fmax may give either of two zeros.
template <class T> __device__ T maximum(T a, T b) { return a == 0 && b == 0 ? a + b : fmax(a, b); }
)"},
    {"half2_bits(", R"(
__device__ inline uint32_t half2_bits(__half2_raw x) { return x.x | uint32_t(x.y) << 16; }
)"},
    {"as_half2(", R"(
__device__ inline __half2 as_half2(uint32_t x) { return __half2_raw{uint16_t(x), uint16_t(x >> 16)}; }
)"},
    {"bfloat162_bits(", R"(
__device__ inline uint32_t bfloat162_bits(__nv_bfloat162_raw x) { return x.x | uint32_t(x.y) << 16; }
)"},
    {"as_bfloat162(", R"(
__device__ inline __nv_bfloat162 as_bfloat162(uint32_t x) {
  return __nv_bfloat162_raw{uint16_t(x), uint16_t(x >> 16)};
}
)"},
    {"from_storage<", R"(
template <class T> __device__ T from_storage(decltype(T::__x) bits) { T x; x.__x = bits; return x; }
)"},
    {"TensorMap", R"(
struct alignas(64) TensorMap { uint64_t opaque[16]; };
__device__ inline uint32_t shared_address(const void* p) { return uint32_t(__cvta_generic_to_shared(p)); }
__device__ inline uint64_t nanoseconds() {
  uint64_t now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}
__device__ inline void wait_for(uint32_t barrier) {
  for (const uint64_t start = nanoseconds();;) {
    uint32_t done;
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
                 : "=r"(done) : "r"(barrier) : "memory");
    if (done) return;
    if (nanoseconds() - start > $WAIT) __trap();
  }
}
)"},
});

}  // namespace

std::string WithCudaPrelude(const std::string& code) {
  std::string_view last;
  std::string prelude;
  for (const Helper& helper : std::views::reverse(kHelpers)) {
    const bool needed = code.find(helper.needed_by) != std::string::npos ||
                        prelude.find(helper.needed_by) != std::string::npos;
    if (!needed || helper.definition == last) continue;
    last = helper.definition;
    prelude.insert(0, helper.definition);
  }
  return Cat(absl::StrReplaceAll(prelude, {{"$WAIT", Cat(kTmaWaitNanoseconds)}}), code,
             "\n}  // namespace warpsmith\n");
}

}  // namespace warpsmith
