// The barriers of a block and of a cluster, and mbarrier objects.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oracles/machine/machine.h"

namespace warpsmith::oracles {

// Counts the predicates of a vote.
struct Tally {
  enum Question : uint8_t { kAll, kAny, kUniform, kCount };

  void Add(const ir::Value& predicate);
  ir::Value Answer(Question question) const;

  uint64_t voters = 0;
  uint64_t in_favour = 0;
  bool open = false;
  bool unwritten = false;
};

inline constexpr size_t kBarriersOfBlock = 16;

struct BlockBarrier {
  int64_t arrived = 0;                   // In whole warps.
  std::optional<int64_t> expected = {};  // With none, all that have not ended.
  std::vector<int> waiting = {};
  Gathering gathering = {};
  Tally tally = {};
};

class ClusterBarrier {
 public:
  explicit ClusterBarrier(Machine& machine) : machine_(machine), arrivals_(machine.threads) {}

  void Arrive(int thread);
  bool HasArrived(int thread) const { return arrivals_[thread] > phase_; }
  // Call when each thread has arrived or ended.
  void EndPhase();
  // Says whether the phase that the thread arrived in has ended.
  bool TryWait(int thread);

 private:
  Machine& machine_;
  std::vector<uint32_t> arrivals_;
  uint32_t phase_ = 0;
  Gathering gathering_;
  Clock completed_;
};

void InitMbarrier(const MachineThread& thread, const Machine::Place& place, int64_t arrivals);
// The one at `place`, or with `block`, at that place in another block. Null after an error.
Mbarrier* FindMbarrier(const MachineThread& thread, const Machine::Place& place, int block = -1);
// Each of these two ends the phase if it then lacks nothing.
void CountArrivals(const MachineThread& thread, Mbarrier& barrier, int64_t count);
void CompleteBytes(Machine& machine, Mbarrier& barrier, int64_t bytes);
// Says whether the phase of this parity has ended.
bool TryWait(const MachineThread& thread, const Mbarrier& barrier, uint64_t parity);
// What the current phase still lacks, in words.
std::string DescribePhase(const Mbarrier& barrier);

}  // namespace warpsmith::oracles
