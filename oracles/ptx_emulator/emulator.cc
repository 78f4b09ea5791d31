#include "oracles/ptx_emulator/emulator.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "ir/program/verify.h"
#include "oracles/machine/print.h"
#include "oracles/machine/stored_map.h"
#include "oracles/ptx_emulator/execute/ptx_machine.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::oracles {
namespace {

// A miscompiled loop may never end, and each candidate of its reduction would wait for the limit.
constexpr int64_t kMostCompiledStepsOfAThread = 1'000'000;
constexpr int64_t kMostBlockBytes = int64_t{1} << 31;
constexpr Cell kOpenCell = {0, 0xff, 0, false};

Cells InitialCells(const ptx::Symbol& symbol) {
  if (symbol.unknown_initial) return Cells(symbol.bytes, kOpenCell);
  Bytes bytes = symbol.initial;
  bytes.resize(symbol.bytes);
  return KnownCells(bytes);
}

// The kernel's regions, then one for each argument's buffer, then the maps in global memory.
std::vector<Region> MakeRegions(const Kernel& kernel, const ir::Launch& launch) {
  std::vector<Region> regions;
  regions.reserve(kernel.regions.size() + launch.arguments.size());
  for (const ptx::Symbol& symbol : kernel.regions) {
    regions.push_back({InitialCells(symbol), symbol.space == ptx::StateSpace::kGlobal});
  }
  for (const ir::Argument& argument : launch.arguments)
    regions.push_back({KnownCells(argument.bytes), true});
  for (size_t i = 0; i < 2 && kernel.has_records; ++i)
    regions[kernel.regions.size() + i].may_race = false;
  const auto pointer = [](size_t region) {
    return KnownCells(LittleEndianBytes(RegionAddress(region), 8));
  };
  const std::vector<ir::Field> fields = FieldsOf(launch);
  auto field = fields.begin();
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    const ir::Argument& argument = launch.arguments[i];
    const size_t buffer = kernel.regions.size() + i;
    std::ranges::copy(KnownCells(argument.Table(RegionAddress(buffer))),
                      regions[buffer].cells.begin());
    Cells passed = argument.has_buffer() ? pointer(buffer) : KnownCells(argument.bytes);
    if (argument.has_map()) passed = EncodeMap({RegionAddress(buffer), argument.tensor});
    if (argument.kind == ir::Argument::kGlobalMap) {
      regions.push_back({std::exchange(passed, pointer(regions.size())), true});
    }
    if (argument.is_parameter()) {
      std::ranges::copy(passed, regions[field->parameter].cells.begin() + field->offset);
      ++field;
      continue;
    }
    // A variable that the kernel never names has no region.
    const auto symbol = std::ranges::find(kernel.regions, argument.symbol, &ptx::Symbol::name);
    if (symbol != kernel.regions.end())
      std::ranges::copy(passed, regions[symbol - kernel.regions.begin()].cells.begin());
  }
  return regions;
}

// A kernel that states its cluster needs none in its launch.
ir::Dim3 ClusterOf(const Kernel& kernel, const ir::Launch& launch) {
  return kernel.required_cluster.empty() ? launch.cluster : ir::ToDim3(kernel.required_cluster);
}

absl::Status CheckArguments(const Kernel& kernel, const ir::Launch& launch) {
  const std::vector<ir::Field> fields = FieldsOf(launch);
  if (const size_t count = fields.empty() ? 0 : fields.back().parameter + 1;
      count != kernel.parameter_count) {
    std::string parameters;
    for (size_t i = 0; i < kernel.parameter_count; ++i) {
      Append(parameters, i == 0 ? ": " : ", ", kernel.regions[i].name, " (",
             kernel.regions[i].bytes, " bytes)");
    }
    return BadInput("got ", count, " --arg, and the kernel takes ", kernel.parameter_count,
                    parameters);
  }
  for (const ir::Argument& argument : launch.arguments) {
    if (argument.is_parameter()) continue;
    const auto symbol = std::ranges::find(kernel.regions, argument.symbol, &ptx::Symbol::name);
    const int64_t bytes = argument.has_map() ? ir::kTensorMapBytes : std::ssize(argument.bytes);
    if (symbol != kernel.regions.end() && symbol->bytes < bytes)
      return BadInput("the variable ", symbol->name, " has ", symbol->bytes, " bytes, not ", bytes);
  }
  for (size_t i = 0; i < fields.size(); ++i) {
    if (i + 1 < fields.size() && fields[i + 1].offset > 0) continue;
    const ptx::Symbol& parameter = kernel.regions[fields[i].parameter];
    const int size = fields[i].offset + fields[i].size;
    if (size != parameter.bytes &&
        (fields[i].offset == 0 || RoundUp(size, parameter.alignment) != parameter.bytes)) {
      return BadInput("--arg number ", fields[i].argument + 1, " passes ", size,
                      " bytes, and the parameter ", parameter.name, " takes ", parameter.bytes);
    }
  }
  return absl::OkStatus();
}

// That the arguments match the parameters, and the geometry is one that a GPU accepts.
absl::Status CheckLaunch(const Kernel& kernel, const ir::Launch& launch) {
  RETURN_IF_ERROR(CheckArguments(kernel, launch));
  const ir::Dim3& block = launch.block;
  if (std::ranges::max(block) > 1024 || ir::Volume(block) < 1 || ir::Volume(block) > 1024)
    return BadInput("a block has 1 to 1024 threads");
  if (!kernel.required_threads.empty() && block != ir::ToDim3(kernel.required_threads))
    return BadInput("--block differs from the kernel's .reqntid");
  if (!kernel.most_threads.empty() &&
      ir::Volume(block) > ir::Volume(ir::ToDim3(kernel.most_threads)))
    return BadInput("--block has more threads than the kernel's .maxntid");
  const ir::Dim3 cluster = ClusterOf(kernel, launch);
  if (ir::Volume(launch.cluster) > 1 && launch.cluster != cluster)
    return BadInput("--cluster differs from the cluster that the kernel states");
  if (std::ranges::max(cluster) > 16 || ir::Volume(cluster) > 16)
    return BadInput("a cluster has at most 16 blocks");
  for (size_t axis = 0; axis < launch.grid.size(); ++axis) {
    if (launch.grid[axis] == 0 || cluster[axis] == 0 || launch.grid[axis] % cluster[axis] != 0) {
      return BadInput("a grid is a whole number of clusters, and not empty");
    }
  }
  return absl::OkStatus();
}

// An address in an output is open, as no two machines lay out their memory alike.
void OpenAddresses(const Kernel& kernel, std::vector<Region>& regions) {
  // A variable may start out with addresses.
  for (size_t i = kernel.parameter_count; i < kernel.regions.size(); ++i) {
    for (const ptx::InitialAddress& address : kernel.regions[i].addresses) {
      for (Cell& cell : std::span(regions[i].cells).subspan(address.at, address.bytes)) {
        if (!cell.stored) cell.open = 0xff;
      }
    }
  }
  for (Region& region : std::span(regions).subspan(kernel.parameter_count)) {
    for (const size_t at : region.stored_addresses) {
      const uint64_t address = LoadValue(region.cells, at, 8).bits;
      if (!IsAddress(address, kernel, regions)) continue;
      // Every buffer starts at a multiple of 256.
      const size_t known = address >= RegionAddress(kernel.regions.size()) ? 1 : 0;
      for (size_t byte = known; byte < 8; ++byte) region.cells[at + byte].open = 0xff;
    }
  }
}

void AddVariables(const Kernel& kernel, const ir::Launch& launch, std::vector<Region>& regions,
                  Buffers& outputs) {
  if (launch.variables.empty()) return;
  absl::flat_hash_map<std::pair<std::string, size_t>, size_t> numbers;
  for (const ir::ModuleVariable& variable : launch.variables) {
    numbers[{variable.name, variable.bytes}] = outputs.size();
    outputs.emplace_back();
  }
  const auto output_of = [&](const ptx::Symbol& symbol) {
    const auto found = numbers.find(std::pair<std::string, size_t>(symbol.name, symbol.bytes));
    return found != numbers.end() && symbol.space == ptx::StateSpace::kGlobal
               ? &outputs[found->second]
               : nullptr;
  };
  for (const ptx::Symbol& symbol : kernel.unused_variables) {
    if (Cells* output = output_of(symbol))
      *output = symbol.addresses.empty() ? InitialCells(symbol) : Cells(symbol.bytes, kOpenCell);
  }
  for (size_t i = 0; i < kernel.regions.size(); ++i) {
    if (Cells* output = output_of(kernel.regions[i])) *output = std::move(regions[i].cells);
  }
}

// In the order that Launch gives.
Buffers CollectOutputs(const Kernel& kernel, const ir::Launch& launch, std::vector<Region> regions,
                       const Printed& printed) {
  Buffers outputs;
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    if (!launch.arguments[i].has_buffer()) continue;
    outputs.push_back(std::move(regions[kernel.regions.size() + i].cells));
    std::fill_n(outputs.back().begin(), 8 * launch.arguments[i].rows, kOpenCell);
  }
  AddVariables(kernel, launch, regions, outputs);
  if (launch.printed_bytes > 0) outputs.push_back(PrintedCells(launch, printed));
  return outputs;
}

// A sample may start at any cluster, and go either way round.
uint64_t ClusterAt(uint64_t turn, uint64_t clusters, const Rehearsal& report) {
  if (report.sample == 0 || report.keeps_order_of_blocks) return turn;
  const uint64_t place = (turn + ((report.sample - 1) / 2)) % clusters;
  return report.sample % 2 == 1 ? clusters - 1 - place : place;
}

void NoteKnownWrites(const std::vector<Region>& regions, std::vector<Visit>& visits) {
  for (Visit& visit : visits) {
    const auto places = visit.places();
    const auto known =
        std::ranges::count_if(places, [&](const std::pair<uint32_t, uint32_t>& place) {
          const Cells& cells = regions[place.first].cells;
          return place.second < cells.size() && cells[place.second].open == 0;
        });
    visit.wrote_known_bits = known > 0;
    visit.wrote_only_known_bits = known > 0 && known == std::ssize(places);
  }
}

// Whether it is a variable that the host can read after a launch. A compiler may do as it likes
// with its own constants, and with the static variables of a function.
bool IsVisibleToHost(const ptx::Symbol& symbol) {
  return symbol.space == ptx::StateSpace::kGlobal && symbol.bytes > 0 &&
         symbol.name.find('$') == std::string::npos && !symbol.name.starts_with("_ZZ");
}

}  // namespace

bool IsBeyondEmulator(const absl::Status& error) {
  const auto says = [&](const char* words) { return absl::StrContains(error.message(), words); };
  return absl::IsUnimplemented(error) && (says("the emulator lacks") || says("leaves open"));
}

absl::StatusOr<Buffers> Emulate(const Kernel& kernel, const ir::Launch& launch,
                                Strictness strictness, Rehearsal* rehearsal) {
  RETURN_IF_ERROR(CheckLaunch(kernel, launch));
  const int64_t thread_bytes =
      (kernel.slots * int64_t{sizeof(ir::Value)}) + (kernel.local_bytes * int64_t{sizeof(Cell)});
  const int64_t block_bytes = (thread_bytes * static_cast<int64_t>(ir::Volume(launch.block))) +
                              ((kernel.shared_bytes + launch.shared_bytes) * int64_t{sizeof(Cell)});
  ir::Launch geometry{"", launch.grid, launch.block, ClusterOf(kernel, launch),
                      launch.shared_bytes};
  geometry.samples = launch.samples;
  const auto blocks = static_cast<int64_t>(ir::Volume(geometry.cluster));
  int64_t variable_bytes = 0;
  for (const ptx::Symbol& symbol : kernel.regions)
    variable_bytes += symbol.bytes * int64_t{sizeof(Cell)};
  if ((block_bytes * blocks) + variable_bytes > kMostBlockBytes ||
      kernel.shared_bytes + launch.shared_bytes > kMostSharedBytes ||
      kernel.local_bytes > kMostLocalBytes)
    return absl::UnimplementedError(
        "the emulator's limits are 2 GiB for a cluster, 1 MiB of shared memory for a block and "
        "8 MiB of local memory for a thread");
  std::vector<Region> regions = MakeRegions(kernel, launch);
  Rehearsal unasked{kMostSteps};
  Rehearsal& report = rehearsal != nullptr ? *rehearsal : unasked;
  int64_t& budget = report.steps;
  if (strictness == Strictness::kOneExecution && ir::Volume(launch.grid) <= ir::kMaxBlocks) {
    budget = std::min(
        budget, kMostCompiledStepsOfAThread *
                    static_cast<int64_t>((ir::Volume(launch.grid) * ir::Volume(launch.block)) + 2));
  }
  if (report.visits != nullptr) report.visits->assign(std::max(kernel.instructions, 1), {});
  // A sample that only rounds otherwise has the races of the first.
  const bool may_race = report.sample == 0 || report.chose_order;
  for (Region& region : regions) region.may_race = region.may_race && may_race;
  const uint64_t clusters = ir::Volume(launch.grid) / blocks;
  for (uint64_t turn = 0; turn < clusters; ++turn) {
    PtxMachine machine(kernel, geometry, strictness, regions, report,
                       ClusterAt(turn, clusters, report));
    for (Region& shared : machine.shared) shared.may_race = may_race;
    budget -= block_bytes * blocks / 512;
    const int64_t before = budget;
    const absl::Status ended = RunCluster(machine);
    report.steps_taken += before - budget;
    RETURN_IF_ERROR(ended);
    if (report.trail != nullptr) report.trail->emplace_back();
    for (const Region& shared : machine.shared)
      report.dynamic_shared_reach = std::max(
          report.dynamic_shared_reach, static_cast<int64_t>(shared.reach) - kernel.shared_bytes);
  }
  for (size_t i = 0; i < launch.arguments.size(); ++i)
    report.reach.push_back(regions[kernel.regions.size() + i].reach);
  OpenAddresses(kernel, regions);
  if (report.visits != nullptr) NoteKnownWrites(regions, *report.visits);
  return CollectOutputs(kernel, launch, std::move(regions), report.printed);
}

void AddOutputs(const Kernel& kernel, ir::Launch& launch, int64_t steps) {
  for (const ptx::Symbol& symbol : std::span(kernel.regions).subspan(kernel.parameter_count)) {
    if (IsVisibleToHost(symbol))
      launch.variables.push_back({symbol.name, static_cast<size_t>(symbol.bytes)});
  }
  const auto prints = [](const Step& step) { return step.Is<Step::Print>(); };
  if (std::ranges::none_of(kernel.steps, prints)) return;
  Rehearsal rehearsal{steps};
  const bool followed = Emulate(kernel, launch, Strictness::kReference, &rehearsal).ok();
  // With room to show text that a build prints too much.
  launch.printed_bytes = followed ? rehearsal.printed.text.size() + 64 : kMostPrintedBytes;
  launch.print_order = followed ? rehearsal.printed.order() : ir::PrintOrder::kAnyLetters;
}

}  // namespace warpsmith::oracles
