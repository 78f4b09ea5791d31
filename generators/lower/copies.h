// The protocols around copies: byte counts and phases, groups, and pipelines.
#pragma once

#include <functional>
#include <vector>

#include "generators/lower/barriers.h"

namespace warpsmith::generators {

class Copies {
 public:
  Copies(Code& code, Barriers& barriers) : code_(code), barriers_(barriers) {}

  // Only at the top level may a copy be left in flight. `write_block` lowers a pipeline's block.
  void Lower(const ir::Statement& copy, bool top_level, const Code::Writing& write_block);
  // Waits for the copies in flight whose tiles are `wanted`.
  void Finish(const std::function<bool(int tile)>& wanted);

 private:
  struct InFlight {
    const ir::Statement* copy;
    Code::Writing wait;
  };

  Code::Writing StartLoad(const ir::Statement& load, bool top_level);
  Code::Writing StartStore(const ir::Statement& store, bool top_level);

  Code& code_;
  Barriers& barriers_;
  std::vector<InFlight> in_flight_;
  // Groups that were surely committed, so that a wait can leave the newer ones in flight.
  int async_groups_ = 0;
  std::array<int, 2> bulk_groups_ = {};  // By thread 0, and by the elected thread.
};

}  // namespace warpsmith::generators
