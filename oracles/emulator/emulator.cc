#include "oracles/emulator/emulator.h"

#include <algorithm>

#include "ir/status_macros.h"
#include "ir/text.h"
#include "oracles/emulator/scheduler.h"

namespace warpsmith {
namespace {

constexpr int64_t kMostSteps = 1'000'000'000;  // Of all threads together: some tens of seconds.
// A miscompiled loop may never end, and each candidate of its reduction would wait for the limit.
constexpr int64_t kMostCompiledStepsOfAThread = 1'000'000;
constexpr int64_t kMostBlockBytes = int64_t{1} << 31;

Bytes ParameterBytes(const Argument& argument, size_t number, uint64_t buffer_address) {
  if (argument.kind == Argument::kValue) return argument.bytes;
  if (argument.kind == Argument::kBuffer) return LittleEndianBytes(buffer_address, 8);
  Bytes map(kTensorMapBytes);
  WriteLittleEndian(kTensorMapMark, std::span(map).first(8));
  WriteLittleEndian(number, std::span(map).subspan(8, 8));
  return map;
}

std::vector<Region> MakeRegions(const Kernel& kernel, const Launch& launch) {
  std::vector<Region> regions;
  for (size_t i = 0; i < kernel.regions.size(); ++i) {
    const ptx::Symbol& symbol = kernel.regions[i];
    Bytes bytes =
        i < kernel.parameter_count
            ? ParameterBytes(launch.arguments[i], i, RegionAddress(kernel.regions.size() + i))
            : symbol.initial;
    bytes.resize(symbol.bytes);
    regions.push_back({KnownCells(bytes), symbol.space == ptx::StateSpace::kGlobal});
  }
  for (const Argument& argument : launch.arguments)
    regions.push_back({KnownCells(argument.bytes), true});
  return regions;
}

}  // namespace

absl::Status CheckLaunch(const Kernel& kernel, const Launch& launch) {
  if (launch.arguments.size() != kernel.parameter_count) {
    std::string parameters;
    for (size_t i = 0; i < kernel.parameter_count; ++i) {
      Append(parameters, i == 0 ? ": " : ", ", kernel.regions[i].name, " (",
             kernel.regions[i].bytes, " bytes)");
    }
    return BadInput("got ", launch.arguments.size(), " --arg, and the kernel takes ",
                    kernel.parameter_count, parameters);
  }
  for (size_t i = 0; i < kernel.parameter_count; ++i) {
    const int64_t size = std::ssize(ParameterBytes(launch.arguments[i], i, 0));
    if (size != kernel.regions[i].bytes) {
      return BadInput("--arg number ", i + 1, " passes ", size, " bytes, and the parameter ",
                      kernel.regions[i].name, " takes ", kernel.regions[i].bytes);
    }
  }
  if (Volume(launch.block) < 1 || Volume(launch.block) > 1024)
    return BadInput("a block has 1 to 1024 threads");
  for (size_t axis = 0; axis < launch.grid.size(); ++axis) {
    if (launch.grid[axis] == 0 || launch.cluster[axis] == 0 ||
        launch.grid[axis] % launch.cluster[axis] != 0) {
      return BadInput("a grid is a whole number of clusters, and not empty");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Buffers> Emulate(const Kernel& kernel, const Launch& launch, Strictness strictness) {
  RETURN_IF_ERROR(CheckLaunch(kernel, launch));
  const int64_t thread_bytes =
      (kernel.slots * int64_t{sizeof(Value)}) + (kernel.local_bytes * int64_t{sizeof(Cell)});
  const int64_t block_bytes = (thread_bytes * static_cast<int64_t>(Volume(launch.block))) +
                              ((kernel.shared_bytes + launch.shared_bytes) * int64_t{sizeof(Cell)});
  if (block_bytes > kMostBlockBytes)
    return absl::UnimplementedError("one block would take over the emulator's limit of 2 GiB");
  std::vector<Region> regions = MakeRegions(kernel, launch);
  int64_t budget = kMostSteps;
  if (strictness == Strictness::kOneExecution && Volume(launch.grid) == 1) {
    budget = std::min(budget,
                      kMostCompiledStepsOfAThread * static_cast<int64_t>(Volume(launch.block) + 2));
  }
  const Dim3& grid = launch.grid;
  for (uint64_t number = 0; number < Volume(grid); ++number) {
    const Dim3 block = {static_cast<uint32_t>(number % grid[0]),
                        static_cast<uint32_t>(number / grid[0] % grid[1]),
                        static_cast<uint32_t>(number / grid[0] / grid[1])};
    Machine machine(kernel, launch, strictness, regions, block);
    budget -= block_bytes / 64;
    RETURN_IF_ERROR(RunBlock(machine, budget));
  }
  Buffers buffers;
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    if (launch.arguments[i].has_buffer())
      buffers.push_back(std::move(regions[kernel.regions.size() + i].cells));
  }
  return buffers;
}

}  // namespace warpsmith
