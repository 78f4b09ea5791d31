#include "oracles/sweep/host_hash_loop.h"

namespace warpsmith::oracles {

uint64_t HashWithAvx2(const HashPlan& plan, uint64_t first, uint64_t count) {
  using Word [[gnu::vector_size(32)]] = uint64_t;
  return HashLoop<Word>(plan, first, count);
}

}  // namespace warpsmith::oracles
