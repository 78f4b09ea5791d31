#include "routes/print/launches.h"

#include "generators/lower/lower.h"
#include "support/text.h"

namespace warpsmith {
namespace {

Argument ArgumentFor(const Binding& binding, const Program& program, const InputSet& inputs) {
  const Tensor& tensor = program.tensors[binding.tensor];
  const Bytes& bytes = inputs.tensors[binding.tensor];
  switch (binding.kind) {
    case Binding::kMapParameter: return {Argument::kTensorMap, bytes, tensor.shape};
    case Binding::kMapPointer: return {Argument::kGlobalMap, bytes, tensor.shape};
    case Binding::kConstantMap: return {Argument::kModuleMap, bytes, tensor.shape, binding.name};
    case Binding::kOriginalMap: {
      const TensorShape& shape = tensor.home == Tensor::kEdited ? tensor.original : tensor.shape;
      return {Argument::kTensorMap, Bytes(shape.bytes(), 0x3c), shape};
    }
    case Binding::kPolicy:
      return {Argument::kValue,
              LittleEndianBytes(kCachePolicies[bytes[0] % kCachePolicies.size()], 8)};
    default: return {Argument::kBuffer, bytes};
  }
}

}  // namespace

// ptxas makes other choices for a kernel with this in its name.
std::string KernelName(int position, const Build& build) {
  return Cat(build.Has(BuildOption::kCutlassName) ? "cutlass_k" : "k", position);
}

int ResidentBlocks(const Program& program) {
  return std::min(16, 1024 / RoundUp(program.threads, 32));
}

std::vector<Launch> LaunchesOf(const Case& test, int position) {
  const Program& program = test.program;
  std::vector<Launch> launches;
  for (const InputSet& inputs : test.inputs) {
    // Sets differ in their poison, so no stored byte can equal it in all of them.
    const uint8_t poison = launches.size() % 2 == 0 ? 0xa5 : 0x5a;
    Launch& launch = launches.emplace_back();
    launch.kernel = KernelName(position, test.build);
    launch.block[0] = program.threads;
    launch.grid[0] = program.blocks;
    launch.cluster[0] = program.cluster;
    launch.arguments.push_back(
        {Argument::kBuffer,
         Bytes(static_cast<size_t>(program.all_threads()) * program.output_bytes, poison)});
    Bytes records;
    for (const Bytes& record : inputs.records)
      records.insert(records.end(), record.begin(), record.end());
    launch.arguments.push_back({Argument::kBuffer, std::move(records)});
    size_t next = 0;
    for (const Variable& variable : program.variables) {
      if (variable.role != Variable::kParameter) continue;
      launch.arguments.push_back(
          {Argument::kValue, LittleEndianBytes(inputs.parameters[next++], SizeOf(variable.type))});
    }
    for (const Binding& binding : BindingsOf(program, launch.kernel)) {
      if (binding.kind != Binding::kWorkspace)
        launch.arguments.push_back(ArgumentFor(binding, program, inputs));
    }
  }
  return launches;
}

}  // namespace warpsmith
