#include "oracles/emulator/emulator.h"

#include <algorithm>

#include "ir/status_macros.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "oracles/emulator/map_steps.h"
#include "oracles/emulator/scheduler.h"

namespace warpsmith {
namespace {

constexpr int64_t kMostSteps = 1'000'000'000;  // Of all threads together: some tens of seconds.
// A miscompiled loop may never end, and each candidate of its reduction would wait for the limit.
constexpr int64_t kMostCompiledStepsOfAThread = 1'000'000;
constexpr int64_t kMostBlockBytes = int64_t{1} << 31;

constexpr int64_t kMostSharedBytes = int64_t{1} << 20;

std::vector<size_t> ParameterArguments(const Launch& launch) {
  std::vector<size_t> numbers;
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    if (launch.arguments[i].kind != Argument::kModuleMap) numbers.push_back(i);
  }
  return numbers;
}

int64_t ParameterSize(const Argument& argument) {
  if (argument.kind == Argument::kValue) return std::ssize(argument.bytes);
  return argument.kind == Argument::kTensorMap ? kTensorMapBytes : 8;
}

// The kernel's regions, then one for each argument's buffer, then the maps in global memory.
std::vector<Region> MakeRegions(const Kernel& kernel, const Launch& launch) {
  std::vector<Region> regions;
  for (const ptx::Symbol& symbol : kernel.regions) {
    Bytes bytes = symbol.initial;
    bytes.resize(symbol.bytes);
    regions.push_back({KnownCells(bytes), symbol.space == ptx::StateSpace::kGlobal});
  }
  for (const Argument& argument : launch.arguments)
    regions.push_back({KnownCells(argument.bytes), true});
  const auto pointer = [](size_t region) {
    return KnownCells(LittleEndianBytes(RegionAddress(region), 8));
  };
  size_t parameter = 0;
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    const Argument& argument = launch.arguments[i];
    const size_t buffer = kernel.regions.size() + i;
    Cells passed = argument.has_buffer() ? pointer(buffer) : KnownCells(argument.bytes);
    if (argument.has_map()) passed = EncodeMap({RegionAddress(buffer), argument.tensor});
    if (argument.kind == Argument::kGlobalMap) {
      regions.push_back({std::exchange(passed, pointer(regions.size())), true});
    }
    if (argument.kind != Argument::kModuleMap) {
      regions[parameter++].cells = std::move(passed);
      continue;
    }
    // A variable that the kernel never names has no region.
    const auto symbol = std::ranges::find(kernel.regions, argument.symbol, &ptx::Symbol::name);
    if (symbol != kernel.regions.end())
      regions[symbol - kernel.regions.begin()].cells = std::move(passed);
  }
  return regions;
}

// A kernel that states its cluster needs none in its launch.
Dim3 ClusterOf(const Kernel& kernel, const Launch& launch) {
  if (kernel.required_cluster.empty()) return launch.cluster;
  Dim3 cluster = {1, 1, 1};
  std::copy_n(kernel.required_cluster.begin(), std::min<size_t>(kernel.required_cluster.size(), 3),
              cluster.begin());
  return cluster;
}

}  // namespace

absl::Status CheckLaunch(const Kernel& kernel, const Launch& launch) {
  const std::vector<size_t> passed = ParameterArguments(launch);
  if (passed.size() != kernel.parameter_count) {
    std::string parameters;
    for (size_t i = 0; i < kernel.parameter_count; ++i) {
      Append(parameters, i == 0 ? ": " : ", ", kernel.regions[i].name, " (",
             kernel.regions[i].bytes, " bytes)");
    }
    return BadInput("got ", passed.size(), " --arg, and the kernel takes ", kernel.parameter_count,
                    parameters);
  }
  for (size_t i = 0; i < kernel.parameter_count; ++i) {
    const int64_t size = ParameterSize(launch.arguments[passed[i]]);
    if (size != kernel.regions[i].bytes) {
      return BadInput("--arg number ", passed[i] + 1, " passes ", size,
                      " bytes, and the parameter ", kernel.regions[i].name, " takes ",
                      kernel.regions[i].bytes);
    }
  }
  if (Volume(launch.block) < 1 || Volume(launch.block) > 1024)
    return BadInput("a block has 1 to 1024 threads");
  const Dim3 cluster = ClusterOf(kernel, launch);
  if (Volume(launch.cluster) > 1 && launch.cluster != cluster)
    return BadInput("--cluster differs from the cluster that the kernel states");
  if (std::ranges::max(cluster) > 16 || Volume(cluster) > 16)
    return BadInput("a cluster has at most 16 blocks");
  for (size_t axis = 0; axis < launch.grid.size(); ++axis) {
    if (launch.grid[axis] == 0 || cluster[axis] == 0 || launch.grid[axis] % cluster[axis] != 0) {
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
  Launch geometry{"", launch.grid, launch.block, ClusterOf(kernel, launch), launch.shared_bytes};
  const auto blocks = static_cast<int64_t>(Volume(geometry.cluster));
  if (block_bytes * blocks > kMostBlockBytes ||
      kernel.shared_bytes + launch.shared_bytes > kMostSharedBytes)
    return absl::UnimplementedError(
        "the emulator's limits are 2 GiB for a cluster and 1 MiB of shared memory for a block");
  std::vector<Region> regions = MakeRegions(kernel, launch);
  int64_t budget = kMostSteps;
  if (strictness == Strictness::kOneExecution && Volume(launch.grid) <= kMaxBlocks) {
    budget = std::min(budget,
                      kMostCompiledStepsOfAThread *
                          static_cast<int64_t>((Volume(launch.grid) * Volume(launch.block)) + 2));
  }
  for (uint64_t number = 0; number < Volume(launch.grid) / blocks; ++number) {
    Machine machine(kernel, geometry, strictness, regions, number);
    budget -= block_bytes * blocks / 64;
    RETURN_IF_ERROR(RunCluster(machine, budget));
  }
  Buffers buffers;
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    if (launch.arguments[i].has_buffer())
      buffers.push_back(std::move(regions[kernel.regions.size() + i].cells));
  }
  return buffers;
}

}  // namespace warpsmith
