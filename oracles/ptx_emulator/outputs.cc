#include "oracles/ptx_emulator/outputs.h"

#include <algorithm>

namespace warpsmith::oracles {
namespace {

void OpenAddresses(const Kernel& kernel, std::vector<Region>& regions) {
  for (size_t number = kernel.parameter_count; number < regions.size(); ++number) {
    Region& region = regions[number];
    // A variable may also start out with addresses.
    for (size_t i = 0;
         number < kernel.regions.size() && i < kernel.regions[number].addresses.size(); ++i) {
      const ptx::InitialAddress& address = kernel.regions[number].addresses[i];
      for (Cell& cell : std::span(region.cells).subspan(address.at, address.bytes)) {
        if (!cell.stored) cell.open = 0xff;
      }
    }
    for (const size_t at : region.stored_addresses) {
      const uint64_t address = LoadValue(region.cells, at, 8).bits;
      if (!IsAddress(address, kernel, regions)) continue;
      // Every buffer starts at a multiple of 256.
      const size_t known = address >= RegionAddress(kernel.regions.size()) ? 1 : 0;
      for (size_t byte = known; byte < 8; ++byte) region.cells[at + byte].open = 0xff;
    }
  }
}

// Of a variable that the kernel never names.
Cells InitialCells(const ptx::Symbol& symbol) {
  if (symbol.unknown_initial || !symbol.addresses.empty())
    return Cells(symbol.bytes, {0, 0xff, 0, false});
  Bytes bytes = symbol.initial;
  bytes.resize(symbol.bytes);
  return KnownCells(bytes);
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
    if (Cells* output = output_of(symbol)) *output = InitialCells(symbol);
  }
  for (size_t i = 0; i < kernel.regions.size(); ++i) {
    if (Cells* output = output_of(kernel.regions[i])) *output = std::move(regions[i].cells);
  }
}

Cells PrintedCells(const ir::Launch& launch, const Printed& printed) {
  Cells cells = KnownCells(launch.PrintedOutput(printed.text));
  const bool is_open = printed.is_open || printed.order() > launch.print_order;
  for (size_t i = 0; i < cells.size(); ++i) {
    cells[i].open = is_open ? 0xff : 0;
    cells[i].stored = i < printed.text.size();
  }
  return cells;
}

}  // namespace

bool IsAddress(uint64_t value, const Kernel& kernel, const std::vector<Region>& regions) {
  const uint64_t offset = (value & LowMask(32)) - kFirstOffset;
  if (value >> 32 == kSharedWindow >> 32) return std::cmp_less_equal(offset, kMostSharedBytes);
  if (value >> 32 == kLocalWindow >> 32) return std::cmp_less_equal(offset, kernel.local_bytes);
  if (value < kFirstRegion) return false;
  const uint64_t number = (value - kFirstRegion) >> kRegionShift;
  return number >= kernel.parameter_count && number < regions.size() &&
         value - RegionAddress(number) <= regions[number].cells.size();
}

bool IsVisibleToHost(const ptx::Symbol& symbol) {
  return symbol.space == ptx::StateSpace::kGlobal && symbol.bytes > 0 &&
         symbol.name.find('$') == std::string::npos && !symbol.name.starts_with("_ZZ");
}

Buffers CollectOutputs(const Kernel& kernel, const ir::Launch& launch, std::vector<Region> regions,
                       const Printed& printed) {
  OpenAddresses(kernel, regions);
  Buffers outputs;
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    if (launch.arguments[i].has_buffer())
      outputs.push_back(std::move(regions[kernel.regions.size() + i].cells));
  }
  AddVariables(kernel, launch, regions, outputs);
  if (launch.printed_bytes > 0) outputs.push_back(PrintedCells(launch, printed));
  return outputs;
}

}  // namespace warpsmith::oracles
