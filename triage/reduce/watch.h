// How the caller of a reducer follows it, and stops it.
#pragma once

#include <atomic>
#include <functional>

namespace warpsmith::triage {

template <typename Test>
struct Watch {
  // Once it is set, the reducer gives what it has.
  const std::atomic<bool>* stop = nullptr;
  // Hears of the smallest so far, for when the reducer is stuck in a compiler and cannot return.
  std::function<void(const Test&)> on_smaller = nullptr;

  bool stopped() const { return stop != nullptr && *stop; }
  void Tell(const Test& smallest) const {
    if (on_smaller) on_smaller(smallest);
  }
};

}  // namespace warpsmith::triage
