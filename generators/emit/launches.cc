#include "generators/emit/launches.h"

#include "ir/text.h"

namespace warpsmith {

std::string KernelName(int position) { return Cat("k", position); }

std::vector<Launch> LaunchesOf(const Case& test, int position) {
  const Program& program = test.program;
  std::vector<Launch> launches;
  for (const InputSet& inputs : test.inputs) {
    // Sets differ in their poison, so no stored byte can equal it in all of them.
    const uint8_t poison = launches.size() % 2 == 0 ? 0xa5 : 0x5a;
    Launch& launch = launches.emplace_back();
    launch.kernel = KernelName(position);
    launch.block[0] = program.threads;
    launch.arguments.push_back(
        {Argument::kBuffer,
         Bytes(static_cast<size_t>(program.threads) * program.output_bytes, poison)});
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
    for (size_t i = 0; i < program.tensors.size(); ++i) {
      launch.arguments.push_back({Argument::kTensorMap, inputs.tensors[i], program.tensors[i]});
    }
  }
  return launches;
}

}  // namespace warpsmith
