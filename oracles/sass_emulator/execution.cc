#include "oracles/sass_emulator/execution.h"

#include "oracles/machine/print.h"
#include "oracles/sass_emulator/driver_constants.h"
#include "oracles/sass_emulator/execute/cluster.h"
#include "oracles/sass_emulator/execute/hardware_map.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::oracles::sass {
namespace {

using runtime::CubinImage;

// For recursion and alloca, whose needs the compiler cannot tell. A GPU gives less.
constexpr int kUnknownStackBytes = 16 << 10;
constexpr int kStackAlignment = 64;
constexpr int64_t kMostClusterCells = int64_t{1} << 29;

class Launcher {
 public:
  Launcher(const Program& program, const CubinImage::Kernel& kernel, const ir::Launch& launch)
      : program_(program), kernel_(kernel), launch_(launch), regions_(program.regions) {}

  absl::Status Run(const Choices& choices, int64_t most_steps, int spare_stack_bytes,
                   Execution& execution) {
    ir::Launch geometry{"", launch_.grid, launch_.block, kernel_.cluster.value_or(launch_.cluster),
                        launch_.shared_bytes};
    geometry.samples = launch_.samples;
    const int stack_bytes =
        RoundUp(spare_stack_bytes +
                    (kernel_.stack_bytes > (1 << 20) ? 0 : static_cast<int>(kernel_.stack_bytes)),
                kStackAlignment);
    RETURN_IF_ERROR(CheckGeometry(geometry));
    LoadSections(choices);
    const auto blocks = static_cast<int64_t>(ir::Volume(geometry.cluster));
    if (shared_bytes_ + launch_.shared_bytes > kMostSharedBytes ||
        blocks * static_cast<int64_t>(ir::Volume(geometry.block)) * stack_bytes > kMostClusterCells)
      return absl::UnimplementedError(
          "the SASS interpreter's limits are 512 MiB of stacks for a cluster and 1 MiB of shared "
          "memory for a block");
    RETURN_IF_ERROR(PassArguments(choices));
    FillDriverConstants(program_.image.arch, geometry, FirstParameter(), choices,
                        regions_[0].cells);
    for (Region& region : regions_) region.may_race = false;
    Rehearsal report;
    for (uint64_t number = 0; number < ir::Volume(launch_.grid) / blocks; ++number) {
      Machine machine(geometry, Strictness::kOneExecution, regions_, report, number, shared_bytes_,
                      stack_bytes);
      machine.first_local = choices.stack_top() - stack_bytes;
      for (Region& shared : machine.shared) shared.may_race = false;

      RETURN_IF_ERROR(
          Cluster(program_, machine, choices, execution.trace, kernel_).Run(most_steps));
    }
    CollectOutputs(execution.outputs);
    if (launch_.printed_bytes > 0)
      execution.outputs.push_back(PrintedCells(launch_, report.printed));
    return absl::OkStatus();
  }

 private:
  static absl::Status CheckGeometry(const ir::Launch& geometry) {
    bool fits = std::ranges::max(geometry.block) <= 1024 &&
                std::ranges::max(geometry.cluster) <= 16 && ir::Volume(geometry.block) - 1 < 1024 &&
                ir::Volume(geometry.cluster) - 1 < 16;
    for (size_t axis = 0; axis < 3; ++axis)
      fits = fits && geometry.grid[axis] % geometry.cluster[axis] == 0;
    return Require(
        fits, "a block has 1 to 1024 threads, a cluster 1 to 16 blocks, and a grid whole clusters");
  }

  size_t FirstParameter() const {
    return kernel_.parameters.empty() ? regions_[0].cells.size()
                                      : std::min(kernel_.first_parameter, regions_[0].cells.size());
  }

  void LoadSections(const Choices& choices) {
    for (size_t i = 0; i < program_.image.sections.size(); ++i) {
      const CubinImage::Section& section = program_.image.sections[i];
      if (section.owner != 0 && section.owner != kernel_.section) continue;
      if (section.kind == CubinImage::Section::kShared && section.owner != 0) {
        const uint64_t reserved = HasClusters(program_.image.arch) ? kFirstOffset : 0;
        shared_bytes_ = static_cast<int64_t>(
            std::min<uint64_t>(std::max(section.size, reserved) - reserved, kMostSharedBytes + 1));
      } else if (!program_.data[i].empty()) {
        Region& region = regions_[RegionAt(program_.addresses[i])];
        region = {program_.data[i], section.kind == CubinImage::Section::kGlobal};
        for (const CubinImage::Relocation& address : section.relocations)
          StoreValue({choices.Moved(LoadValue(region.cells, address.at, 8).bits)}, region.cells,
                     address.at, 8);
      }
    }
  }

  // Its first `bytes`. Empty if the module has no such variable.
  std::span<Cell> Variable(const std::string& name, size_t bytes, bool whole) {
    for (const CubinImage::Symbol& symbol : program_.image.symbols) {
      if (symbol.name != name || (whole ? symbol.size != bytes : symbol.size < bytes) ||
          program_.data[symbol.section].empty())
        continue;
      Cells& cells = regions_[RegionAt(program_.addresses[symbol.section])].cells;
      if (symbol.at <= cells.size() && bytes <= cells.size() - symbol.at)
        return std::span(cells).subspan(symbol.at, bytes);
    }
    return {};
  }

  absl::Status PassArguments(const Choices& choices) {
    const auto pointer = [&](size_t region) {
      return KnownCells(LittleEndianBytes(choices.Moved(RegionAddress(region)), 8));
    };
    // On a GPU, the bytes between parameters hold what an earlier launch left there.
    const std::span<Cell> all = std::span(regions_[0].cells).subspan(FirstParameter());
    std::ranges::fill(all, Cell{});
    for (const auto& parameter : kernel_.parameters) {
      if (parameter.at + parameter.size <= all.size())
        std::ranges::fill(all.subspan(parameter.at, parameter.size), KnownCell(0));
    }
    for (const ir::Argument& argument : launch_.arguments)
      regions_.push_back({KnownCells(argument.bytes), true});
    const std::vector<ir::Field> fields = FieldsOf(launch_);
    auto field = fields.begin();
    for (size_t i = 0; i < launch_.arguments.size(); ++i) {
      const ir::Argument& argument = launch_.arguments[i];
      const size_t buffer = program_.regions + i;
      std::ranges::copy(KnownCells(argument.Table(choices.Moved(RegionAddress(buffer)))),
                        regions_[buffer].cells.begin());
      Cells passed = argument.has_buffer() ? pointer(buffer) : KnownCells(argument.bytes);
      if (argument.has_map())
        passed = EncodeHardwareMap({choices.Moved(RegionAddress(buffer)), argument.tensor});
      if (argument.kind == ir::Argument::kGlobalMap)
        regions_.push_back({std::exchange(passed, pointer(regions_.size())), true});
      if (!argument.is_parameter()) {
        const std::span<Cell> variable = Variable(argument.symbol, passed.size(), false);
        std::copy_n(passed.begin(), variable.size(), variable.begin());
        continue;
      }
      const bool has_parameter = field->parameter < kernel_.parameters.size();
      const size_t at =
          has_parameter ? FirstParameter() + kernel_.parameters[field->parameter].at + field->offset
                        : 0;
      if (!has_parameter || at + passed.size() > regions_[0].cells.size())
        return BadInput("the kernel has no parameter for argument ", i + 1);
      std::ranges::copy(passed, &regions_[0].cells[at]);
      ++field;
    }
    return absl::OkStatus();
  }

  void CollectOutputs(std::vector<Cells>& outputs) {
    for (size_t i = 0; i < launch_.arguments.size(); ++i) {
      const ir::Argument& argument = launch_.arguments[i];
      if (!argument.has_buffer()) continue;
      outputs.push_back(std::move(regions_[program_.regions + i].cells));
      // No result may depend on where memory lies, and a table is no result.
      std::ranges::copy(KnownCells(argument.Table(0)), outputs.back().begin());
    }
    for (const ir::ModuleVariable& variable : launch_.variables) {
      const std::span<Cell> cells = Variable(variable.name, variable.bytes, true);
      outputs.emplace_back(cells.begin(), cells.end());
    }
  }

  const Program& program_;
  const CubinImage::Kernel& kernel_;
  const ir::Launch& launch_;
  std::vector<Region> regions_;
  int64_t shared_bytes_ = 0;  // Those that the kernel declares.
};

}  // namespace

Execution Execute(const Program& program, const CubinImage::Kernel& kernel,
                  const ir::Launch& launch, const Choices& choices, int64_t most_steps) {
  Execution execution;
  const auto run = [&](const Choices& with, int spare_bytes) {
    execution = {};
    execution.status =
        Launcher(program, kernel, launch).Run(with, most_steps, spare_bytes, execution);
  };
  Choices unobserved = choices;
  unobserved.observer = nullptr;
  // A cubin need not say that its stack grows, and a large one for every kernel would be slow.
  for (const int spare_bytes : {0, kUnknownStackBytes / 16, kUnknownStackBytes}) {
    run(unobserved, spare_bytes);
    if (execution.trace.outgrew_stack && spare_bytes < kUnknownStackBytes) continue;
    if (choices.observer != nullptr) run(choices, spare_bytes);
    break;
  }
  return execution;
}

}  // namespace warpsmith::oracles::sass
