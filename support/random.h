// Random choices that are the same on every machine, which the standard distributions are not.
//
// C++ leaves the order of a call's arguments open, so never draw twice in one argument list.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace warpsmith::inline support {

// SplitMix64.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t Next() {
    uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  int Below(int64_t limit) { return static_cast<int>(Next() % static_cast<uint64_t>(limit)); }
  int Between(int lowest, int highest) { return lowest + Below(highest - lowest + 1); }
  bool Percent(int chance) { return Below(100) < chance; }

  template <typename List>
  const auto& Pick(const List& list) {
    return list[Below(std::ssize(list))];
  }
  template <typename T>
  T Pick(std::initializer_list<T> list) {
    return list.begin()[Below(std::ssize(list))];
  }
  template <typename List>
  void Shuffle(List& list) {
    for (auto left = std::ssize(list); left > 1; --left)
      std::swap(list[left - 1], list[Below(left)]);
  }

 private:
  uint64_t state_;
};

// An unrelated seed for the `index`th thing made from `seed`.
inline uint64_t DeriveSeed(uint64_t seed, uint64_t index) {
  return Random(Random(seed).Next() ^ index).Next();
}

}  // namespace warpsmith::inline support
