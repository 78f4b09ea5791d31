
namespace warpsmith {

using int8_t = signed char;
using uint8_t = unsigned char;
using int16_t = short;
using uint16_t = unsigned short;
using int32_t = int;
using uint32_t = unsigned;
using int64_t = long long;
using uint64_t = unsigned long long;

extern "C" __global__ void k0(uint8_t* out, const uint8_t* uniform) {
  const uint8_t* in = uniform + threadIdx.x * 16;
  out += threadIdx.x * 16;
  uint32_t v0 = {};
  v0 = uint32_t(__popc(0u));
}

}  // namespace warpsmith
