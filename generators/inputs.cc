#include "generators/inputs.h"

#include <array>

#include "generators/edge_values.h"

namespace warpsmith {
namespace {

class ValueSource {
 public:
  ValueSource(const Program& program, Random& random) : random_(random) {
    ForEachStatement(program.body, [&](const Statement& statement) {
      if (statement.kind != Statement::kApply) return;
      for (int i = 0; i < statement.op->arity(); ++i) {
        if (!statement.sources[i].is_constant()) continue;
        constants_[SizeOf(statement.op->operands[i])].push_back(statement.sources[i].constant);
      }
    });
  }

  uint64_t Draw(Type type) {
    const std::vector<uint64_t>& constants = constants_[SizeOf(type)];
    uint64_t& last = last_[SizeOf(type)];
    if (!constants.empty() && random_.Percent(10)) {
      const uint64_t constant = random_.Pick(constants);
      last = (constant + (IsFloat(type) ? 0 : random_.Between(-1, 1))) & LowMask(Bits(type));
    } else if (!random_.Percent(6)) {  // Otherwise repeat, so that comparisons meet equal operands.
      last = EdgeValue(type, random_);
    }
    return last;
  }

  void Fill(Type type, std::span<uint8_t> bytes) {
    const size_t size = SizeOf(type);
    for (size_t at = 0; at + size <= bytes.size(); at += size)
      WriteLittleEndian(Draw(type), bytes.subspan(at, size));
  }

 private:
  Random& random_;
  std::array<std::vector<uint64_t>, 9> constants_;  // By size in bytes, as is last_.
  std::array<uint64_t, 9> last_ = {};
};

}  // namespace

InputSet GenerateInputs(const Program& program, Random& random) {
  ValueSource values(program, random);
  InputSet inputs;
  inputs.records.assign(program.threads, Bytes(program.input_bytes));
  for (Bytes& record : inputs.records) {
    ForEachStatement(program.body, [&](const Statement& load) {
      if (load.kind != Statement::kLoad || load.space == Space::kTile) return;
      const int bytes = load.index.highest() - load.index.offset + program.AccessBytes(load);
      values.Fill(program.Of(load.target).type,
                  std::span(record).subspan(load.index.offset, bytes));
    });
  }
  for (const Variable& variable : program.variables) {
    if (variable.role == Variable::kParameter)
      inputs.parameters.push_back(values.Draw(variable.type));
  }
  for (const TensorShape& tensor : program.tensors)
    values.Fill(tensor.element, inputs.tensors.emplace_back(tensor.bytes()));
  return inputs;
}

}  // namespace warpsmith
