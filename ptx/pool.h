// Holds the many small strings and lists of a module, with no allocation or header for each.
#pragma once

#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <type_traits>

namespace warpsmith::ptx {

// What it gives stays where it is for as long as the pool lives.
class Pool {
 public:
  template <typename T>
  std::span<const T> Keep(std::span<const T> values) {
    static_assert(std::is_trivially_destructible_v<T>);
    if (values.empty()) return {};
    T* kept = static_cast<T*>(memory_.allocate(values.size_bytes(), alignof(T)));
    std::uninitialized_copy(values.begin(), values.end(), kept);
    return {kept, values.size()};
  }
  template <typename T>
  std::span<const T> KeepOne(const T& value) {
    return Keep(std::span(&value, 1));
  }
  std::string_view Keep(std::string_view text) { return {Keep<char>(text).data(), text.size()}; }

 private:
  std::pmr::monotonic_buffer_resource memory_;
};

}  // namespace warpsmith::ptx
