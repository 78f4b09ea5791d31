// Tensor maps in the emulator's memory, where a kernel may copy and edit them.
//
// The real format is opaque. Ours keeps its fields under open bits, so that loads and stores move
// it and no comparison looks at it. All zeros is a blank map, as on the GPU.
#pragma once

#include <optional>

#include "oracles/ptx_emulator/machine.h"

namespace warpsmith {

struct TensorMap {
  uint64_t address = 0;
  TensorShape shape;
};

Cells EncodeMap(const TensorMap& map);

// The map that a copy names in its address number `position`, checked by the driver's rules.
std::optional<TensorMap> ReadMap(Machine& machine, const Step& step, int position, int thread);

void ReplaceMapField(Machine& machine, const Step& step, int thread);
// tensormap.cp_fenceproxy, for the first thread of the warp.
void PublishMap(Machine& machine, const Step& step, int thread);
void AcquireMap(Machine& machine, const Step& step, int thread);

}  // namespace warpsmith
