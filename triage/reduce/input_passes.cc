// Passes over what surrounds the statements: the module, the inputs and the build.

#include <algorithm>

#include "triage/reduce/passes.h"

namespace warpsmith::triage {
namespace {

// Gives each access of a record its own bytes, with no gaps. Overlaps that matter fail the check.
void PackSpace(ir::Case& test, bool output) {
  ir::Program& program = test.program;
  std::vector<ir::InputSet> packed = test.inputs;
  int used = 0;
  ir::ForEach<ir::AccessStmt>(program.body, [&](ir::AccessStmt& access) {
    const ir::Space space = access.address.space;
    if (space == ir::Space::kTile || (space == ir::Space::kOutput) != output) return;
    ir::Index& at = access.address.at;
    const int from = at.offset;
    const int bytes = at.highest() - from + program.AccessBytes(access);
    at.offset = RoundUp(used, access.width);
    used = at.offset + bytes;
    for (size_t set = 0; set < packed.size() && !output; ++set) {
      for (int thread = 0; thread < program.all_threads(); ++thread) {
        Bytes& record = packed[set].records[thread];
        record.resize(at.offset);
        std::copy_n(test.inputs[set].records[thread].begin() + from, bytes,
                    std::back_inserter(record));
      }
    }
  });
  (output ? program.output_bytes : program.input_bytes) =
      RoundUp(std::max(used, 1), output ? program.OutputAlignment() : 16);
  for (ir::InputSet& inputs : packed) {
    for (Bytes& record : inputs.records) {
      if (!output) record.resize(used);
      record.resize(program.input_bytes);
    }
  }
  test.inputs = std::move(packed);
}

}  // namespace

Candidates DropNeighbours(const ir::Case& test) {
  Candidates candidates;
  const int total = static_cast<int>(test.neighbours.size());
  for (int count = total; count > 0; count /= 2) {
    for (int first = 0; first + count <= total; first += count) {
      ir::Case& fewer = candidates.emplace_back(test);
      fewer.neighbours.erase(fewer.neighbours.begin() + first,
                             fewer.neighbours.begin() + first + count);
      fewer.position -= std::clamp(test.position - first, 0, count);
    }
  }
  return candidates;
}

Candidates DropInputSets(const ir::Case& test) {
  Candidates candidates;
  for (const ir::InputSet& inputs : test.inputs) candidates.emplace_back(test).inputs = {inputs};
  return candidates;
}

// Thread 0 has the uniform values, so it may have to stay beside the thread that fails.
Candidates DropThreads(const ir::Case& test) {
  Candidates candidates;
  const int threads = test.program.threads;
  if (test.program.blocks > 1) return candidates;
  const auto keep = [&](int first, int count, bool with_thread_zero) {
    ir::Case& fewer = candidates.emplace_back(test);
    fewer.program.threads = count + (with_thread_zero ? 1 : 0);
    for (ir::InputSet& inputs : fewer.inputs) {
      inputs.records.resize(first + count);
      inputs.records.erase(inputs.records.begin() + (with_thread_zero ? 1 : 0),
                           inputs.records.begin() + first);
    }
  };
  // Collectives need whole warps.
  for (int first = 0; first + ir::kWarpSize <= threads; first += ir::kWarpSize)
    keep(first, ir::kWarpSize, false);
  if (threads > ir::kWarpSize) keep(0, threads - ir::kWarpSize, false);
  for (const int parts : {8, 2}) {
    const int count = (threads + parts - 1) / parts;
    for (int first = 0; first < threads; first += count)
      keep(first, std::min(count, threads - first), false);
    for (int first = count; first < threads; first += count)
      keep(first, std::min(count, threads - first), true);
  }
  return candidates;
}

Candidates DropBlocks(const ir::Case& test) {
  Candidates candidates;
  const ir::Program& program = test.program;
  const auto keep = [&](int first, int count, int cluster) {
    ir::Case& fewer = candidates.emplace_back(test);
    fewer.program.blocks = count;
    fewer.program.cluster = cluster;
    for (ir::InputSet& inputs : fewer.inputs) {
      inputs.records.erase(
          inputs.records.begin(),
          inputs.records.begin() + static_cast<ptrdiff_t>(first) * program.threads);
      inputs.records.resize(fewer.program.all_threads());
    }
    if (cluster > 1) return;
    ir::ForEachStatement(fewer.program.body, [](ir::Statement& statement) {
      if (ir::MemoryAddress* address = statement.address()) address->rank = {};
      if (auto* load = statement.As<ir::TmaLoadStmt>()) load->multicast = false;
    });
  };
  for (int first = 0; first < program.blocks && program.blocks > 1; ++first) keep(first, 1, 1);
  if (program.cluster > 1) keep(0, program.blocks, 1);
  if (program.blocks > 2) keep(0, 2, std::min(program.cluster, 2));
  return candidates;
}

Candidates PackRecords(const ir::Case& test) {
  Candidates candidates(3, test);
  for (const size_t i : {0, 1}) PackSpace(candidates[i], false);
  for (const size_t i : {0, 2}) PackSpace(candidates[i], true);
  return candidates;
}

LazyCandidates SimplifyInputs(const ir::Case& test) {
  LazyCandidates candidates;
  const auto change = [&](const auto& simplify) {
    candidates.push_back(LazilyEdited(
        test, [simplify](ir::Case& one) { std::ranges::for_each(one.inputs, simplify); }));
  };
  for (size_t i = 0; i < test.program.tensors.size(); ++i)
    change([i](ir::InputSet& inputs) { std::ranges::fill(inputs.tensors[i], 0); });
  for (size_t i = 0; i < test.inputs[0].parameters.size(); ++i)
    change([i](ir::InputSet& inputs) { inputs.parameters[i] = 0; });
  for (int at = 0; at < test.program.input_bytes; at += 4) {
    change([at](ir::InputSet& inputs) {
      for (Bytes& record : inputs.records) std::fill_n(record.begin() + at, 4, 0);
    });
  }
  return candidates;
}

Candidates SimplifyBuild(const ir::Case& test) {
  Candidates candidates(2, test);
  candidates[0].build.max_registers = 0;
  candidates[1].build.level = ir::Level::kO3;
  candidates[1].build.Clear(ir::BuildOption::kOptimisedDebug);
  // The toolchain may read no other.
  constexpr uint32_t kDialects =
      ir::OptionsWhere([](const ir::BuildOptionRow& row) { return row.choice == "dialect"; });
  candidates.emplace_back(test).build.options &= kDialects;
  for (const int isa : {0, 88, 92}) {
    if (isa < test.build.isa) candidates.emplace_back(test).build.isa = isa;
  }
  for (size_t i = 0; i < ir::kBuildOptions.size(); ++i) {
    const auto option = static_cast<ir::BuildOption>(i);
    if (test.build.Has(option) && (BitOf(option) & kDialects) == 0)
      candidates.emplace_back(test).build.Clear(option);
  }
  return candidates;
}

}  // namespace warpsmith::triage
