#include "oracles/sass_emulator/execute/warp.h"

#include <algorithm>

#include "oracles/sass_emulator/instruction.h"

namespace warpsmith::oracles::sass {

void Warp::Park(LaneMask lanes, LanePath::State state, size_t barrier) {
  parked.push_back({lanes, running.next, state, barrier});
  running.lanes &= ~lanes;
}

LaneMask Warp::Waiting(LanePath::State state, size_t barrier) const {
  LaneMask lanes = 0;
  for (const LanePath& path : parked)
    lanes |= path.state == state && path.barrier == barrier ? path.lanes : 0;
  return lanes;
}

void Warp::Release(LaneMask lanes) {
  const auto first_released = std::ssize(parked);
  for (int i = 0; i < first_released; ++i) {
    const LanePath released{parked[i].lanes & lanes, parked[i].next};
    if (released.lanes == 0) continue;
    parked[i].lanes &= ~lanes;
    const auto same = std::ranges::find(parked.begin() + first_released, parked.end(),
                                        released.next, &LanePath::next);
    if (same == parked.end()) {
      parked.push_back(released);
    } else {
      same->lanes |= released.lanes;
    }
  }
  std::erase_if(parked, [](const LanePath& path) { return path.lanes == 0; });
}

void Warp::Converge(LaneMask not_awaited) {
  for (size_t barrier = 0; barrier < convergence_barriers.size(); ++barrier) {
    // A function may borrow a barrier at which its caller's other lanes wait.
    const LaneMask waiting =
        Waiting(LanePath::kAtConvergenceBarrier, barrier) & convergence_barriers[barrier];
    if (waiting == 0 ||
        (convergence_barriers[barrier] & alive & ~waiting & ~not_awaited & ~aside) != 0)
      continue;
    left_behind[barrier] |= convergence_barriers[barrier] & aside;
    convergence_barriers[barrier] &= alive & ~waiting & ~aside;
    Release(waiting);
  }
  // Lanes meet those with the same mask, at whichever WARPSYNC they are.
  LaneMask together = 0;
  for (LaneMask left = Waiting(LanePath::kAtWarpSync); left != 0;) {
    const LaneMask members = sync_masks[FirstLane(left)] & alive;
    const LaneMask group =
        left & LanesWhere([&](int lane) { return (sync_masks[lane] & alive) == members; });
    left &= ~group;
    if ((members & ~group) != 0) continue;
    if ((group & exclusive) != 0) {
      Release(group);
    } else {
      together |= group;
    }
  }
  if (together != 0) Release(together);
}

bool Warp::IsStuckAtConvergenceBarriers() const {
  return std::ranges::all_of(
             parked,
             [](const LanePath& path) { return path.state == LanePath::kAtConvergenceBarrier; }) &&
         std::ranges::any_of(
             parked, [&](const LanePath& path) { return path.barrier != parked[0].barrier; });
}

bool Warp::HasStackBelow(uint64_t address) const {
  constexpr Slot kStackPointer = SlotOf(1, false);
  if (registers.size() <= kStackPointer) return false;
  const Register<Words>& pointer = registers[kStackPointer];
  return (alive & ~pointer.unwritten &
          LanesWhere([&](int lane) { return pointer.value[lane] < address; })) != 0;
}

bool Warp::Resume() {
  const auto last_ready = [&] {
    return std::ranges::find(parked.rbegin(), parked.rend(), LanePath::kReady, &LanePath::state);
  };
  // The whole warp waits at a barrier of its block, even if only one path came to it.
  if (parked.empty() || std::ranges::count(parked, LanePath::kInBlockBarrier, &LanePath::state) > 0)
    return false;
  if (last_ready() == parked.rend()) {
    LaneMask elsewhere = yielded;
    for (const LanePath& path : parked)
      elsewhere |= path.state == LanePath::kAtWarpSync ? path.lanes : 0;
    Converge(elsewhere);
    for (size_t barrier = 0; barrier < convergence_barriers.size(); ++barrier) {
      const LaneMask outsiders =
          Waiting(LanePath::kAtConvergenceBarrier, barrier) & ~convergence_barriers[barrier];
      if (outsiders != 0 && convergence_barriers[barrier] == 0) Release(outsiders);
    }
  }
  const auto ready = last_ready();
  if (ready == parked.rend()) return false;
  running = *ready;
  parked.erase(std::prev(ready.base()));
  // A GPU picks an instruction, and takes all lanes that are ready to run it.
  std::erase_if(parked, [&](const LanePath& path) {
    const bool joins = path.state == LanePath::kReady && path.next == running.next &&
                       ((path.lanes | running.lanes) & exclusive) == 0;
    if (joins) running.lanes |= path.lanes;
    return joins;
  });
  aside &= ~running.lanes;
  return true;
}

}  // namespace warpsmith::oracles::sass
