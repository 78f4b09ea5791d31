#include "oracles/machine/order.h"

#include <algorithm>

namespace warpsmith::oracles {

void Gathering::Add(const Event& event) {
  if (std::ssize(times_) <= event.actor) times_.resize(event.actor + 1);
  times_[event.actor] = std::max(times_[event.actor], event.time);
}

void Gathering::Add(const Clock& clock) {
  if (clock == nullptr || clock == last_added_) return;
  last_added_ = clock;
  times_.resize(std::max(times_.size(), clock->size()));
  std::ranges::transform(*clock, times_, times_.begin(),
                         [](uint32_t a, uint32_t b) { return std::max(a, b); });
}

bool Order::Knows(int thread, const Event& event) const {
  const Thread& self = threads_[thread];
  if (self.learned != nullptr && event.actor < std::ssize(*self.learned) &&
      (*self.learned)[event.actor] >= event.time)
    return true;
  return QueueOf(event.actor) != kOnMbarrier && ThreadOf(event.actor) == thread &&
         self.done[QueueOf(event.actor)] >= event.time;
}

void Order::Release(int thread, Gathering& gathering) {
  Thread& self = threads_[thread];
  gathering.Add(self.learned);
  for (int queue = 0; queue < kQueues; ++queue) {
    if (self.done[queue] != 0) gathering.Add({(queue * size()) + thread, self.done[queue]});
  }
  self.done[kProgram] = ++self.now[kProgram];
}

void Order::Acquire(int thread, const Clock& clock) {
  Clock& learned = threads_[thread].learned;
  if (clock == nullptr) return;
  if (acquired_.from != learned || acquired_.with != clock) {
    Gathering both;
    both.Add(learned);
    both.Add(clock);
    acquired_ = {learned, clock, both.Snapshot()};
  }
  learned = acquired_.result;
}

void Order::FenceProxy(int thread) {
  Thread& self = threads_[thread];
  self.done[kFenced] = self.now[kProgram];
  self.done[kProgram] = ++self.now[kProgram];
  if (self.learned == nullptr) return;
  // The fence also covers what other threads are known to have written.
  if (fenced_.from != self.learned) {
    Gathering times;
    times.Add(self.learned);
    for (int other = std::min<int>(size(), static_cast<int>(self.learned->size())); other-- > 0;)
      times.Add({(kFenced * size()) + other, (*self.learned)[other]});
    fenced_ = {self.learned, nullptr, times.Snapshot()};
  }
  self.learned = fenced_.result;
}

Event Order::Cut(int thread, Queue queue) {
  const Event ended = Now(thread, queue);
  ++threads_[thread].now[queue];
  return ended;
}

void Order::Commit(int thread, Queue queue) {
  threads_[thread].groups[queue].push_back(Cut(thread, queue).time);
}

void Order::AwaitGroups(int thread, Queue queue, size_t newest) {
  Thread& self = threads_[thread];
  std::vector<uint32_t>& groups = self.groups[queue];
  if (groups.size() <= newest) return;
  self.done[queue] = groups[groups.size() - 1 - newest];
  groups.erase(groups.begin(), groups.end() - static_cast<ptrdiff_t>(newest));
}

}  // namespace warpsmith::oracles
