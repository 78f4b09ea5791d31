// What libFuzzer offers, which has no header of its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

// libFuzzer clears an array with this before each unit, and reads it as coverage after.
#define WARPSMITH_EXTRA_COUNTERS \
  __attribute__((used, section("__libfuzzer_extra_counters"), aligned(64)))

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv,
                                   int (*test)(const uint8_t* data, size_t size));
namespace fuzzer {
void ComputeSHA1(const uint8_t* data, size_t size, uint8_t* out);
}
// NOLINTEND(readability-identifier-naming)

namespace warpsmith::fuzz {

inline std::string_view TextOf(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// Gives libFuzzer a mutator's result. One that is empty or too long becomes a blank line.
inline size_t PutUnit(std::string_view unit, uint8_t* out, size_t most) {
  return (unit.empty() || unit.size() > most ? "\n" : unit)
      .copy(reinterpret_cast<char*>(out), most);
}

// `words` is a command line, from the program's name on.
inline int RunLibFuzzer(std::vector<std::string> words, int (*test)(const uint8_t*, size_t)) {
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  int argc = static_cast<int>(words.size());
  char** argv = pointers.data();
  return LLVMFuzzerRunDriver(&argc, &argv, test);
}

}  // namespace warpsmith::fuzz
