// fault: s/shfl.sync.down/shfl.sync.up/
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void cooperative_tiles(unsigned* out, const unsigned* in) {
  const cg::thread_block block = cg::this_thread_block();
  const auto tile = cg::tiled_partition<8>(block);
  unsigned sum = in[block.thread_rank()];
  for (int step = 4; step > 0; step /= 2) sum += tile.shfl_down(sum, step);
  block.sync();
  if (tile.thread_rank() == 0) out[tile.meta_group_rank()] = sum;
}
