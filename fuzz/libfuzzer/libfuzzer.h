// What libFuzzer calls and offers, which has no header of its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

// libFuzzer clears an array with this before each unit, and reads it as coverage after.
#define WARPSMITH_EXTRA_COUNTERS \
  __attribute__((used, section("__libfuzzer_extra_counters"), aligned(64)))

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*test)(const uint8_t* data, size_t size));
size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t* first, size_t first_size, const uint8_t* second,
                                 size_t second_size, uint8_t* out, size_t most, unsigned seed);
}
namespace fuzzer {
void ComputeSHA1(const uint8_t* data, size_t size, uint8_t* out);
}
// NOLINTEND(readability-identifier-naming)

namespace warpsmith::fuzz {

inline std::string_view TextOf(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace warpsmith::fuzz
