#include "triage/pattern/substitute.h"

#include <algorithm>

#include "generators/program/inputs.h"
#include "ir/numeric/edge_values.h"
#include "ir/ops/op_table.h"
#include "ir/program/edit.h"

namespace warpsmith::triage {
namespace {

constexpr int kThreads = 48;
constexpr int kSlotBytes = 16;

class Substituter {
 public:
  Substituter(const ir::Case& test, const Substitution& change, Random& random)
      : change_(change),
        statement_(*AllStatements(test.program)[change.statement]),
        old_(*statement_.As<ir::ApplyStmt>()),
        op_(*change.op),
        random_(random),
        test_(test),
        sources_(op_.arity()) {}

  ir::Case Run() {
    for (int i = 0; i < old_.op->arity() && old_.op->arity() == op_.arity(); ++i) Place(i, i);
    // An op with other operands gets the variables first.
    for (const bool literals : {false, true}) {
      for (int from = 0; from < old_.op->arity(); ++from) {
        for (int to = 0; to < op_.arity() && old_.sources[from].is_constant() == literals; ++to)
          Place(from, to);
      }
    }
    ir::ApplyStmt changed{old_.shape, &op_, old_.target};
    for (int i = 0; i < op_.arity(); ++i) {
      if (i == op_.literal_operand && !sources_[i])
        sources_[i] = ir::Operand::Constant(random_.Below(256));
      const std::optional<ir::Operand>& placed = sources_[i];
      const bool was_literal = &op_ == old_.op && old_.sources[i].is_constant();
      changed.sources.push_back(
          placed ? *placed
                 : Input(op_.operands[i], was_literal ? &old_.sources[i].constant : nullptr));
    }
    const bool fits = Bits(op_.result) == Bits(old_.op->result);
    if (!fits) changed.target = Input(op_.result);  // What a guard keeps is an input too.
    block_.push_back({changed, statement_.guard, statement_.style});
    if (!fits) Store(changed.target);
    return Replaced(std::move(test_), change_.statement, std::move(block_));
  }

 private:
  void Place(int from, int to) {
    ir::Operand source = old_.sources[from];
    const bool fits = Bits(old_.op->operands[from]) == Bits(op_.operands[to]) &&
                      (from == old_.op->literal_operand) == (to == op_.literal_operand);
    if (sources_[to] || placed_.contains(from) || (!fits && to == op_.literal_operand)) return;
    const bool keeps =
        MayFold(change_.needed[from]) || change_.keeps_literals || to == op_.literal_operand;
    if (source.is_constant() ? !keeps : !fits) return;
    if (!fits) source.constant = EdgeValue(op_.operands[to], random_);
    sources_[to] = source;
    placed_.insert(from);
  }

  // Every other thread gets `usual`, if there is one.
  ir::Operand Input(ir::Type type, const uint64_t* usual = nullptr) {
    ir::Program& program = test_.program;
    const ir::Type loaded = type == ir::Type::kPred ? ir::Type::kU32 : VariableType(type);
    const ir::Operand value{program.AddVariable(loaded)};
    const ir::MemoryAddress from{ir::Space::kInput, 0, {program.input_bytes}};
    block_.push_back({ir::LoadStmt{{{}, value, from, SizeOf(loaded)}}});
    program.input_bytes += kSlotBytes;
    for (ir::InputSet& inputs : test_.inputs) {
      for (Bytes& record : inputs.records) {
        uint64_t bits = type == ir::Type::kPred ? random_.Below(2) : EdgeValue(type, random_);
        if (usual != nullptr && (&record - inputs.records.data()) % 2 == 0) bits = *usual;
        std::ranges::copy(LittleEndianBytes(bits, 8), std::back_inserter(record));
        record.resize(program.input_bytes);
      }
    }
    return type == ir::Type::kPred ? Apply("setp.ne.u32", {value, ir::Operand::Constant(0)})
                                   : value;
  }

  ir::Operand Apply(std::string_view name, std::vector<ir::Operand> sources) {
    const ir::Op* op = ir::OpTable::Get().Find(name);
    const ir::Operand result{test_.program.AddVariable(op->result)};
    block_.push_back({ir::ApplyStmt{{}, op, result, std::move(sources)}});
    return result;
  }

  void Store(ir::Operand value) {
    ir::Program& program = test_.program;
    if (program.Of(value).type == ir::Type::kPred)
      value = Apply("selp.u32", {ir::Operand::Constant(1), ir::Operand::Constant(0), value});
    const ir::MemoryAddress to{ir::Space::kOutput, 0, {program.output_bytes}};
    block_.push_back({ir::StoreStmt{{{}, value, to, SizeOf(program.Of(value).type)}}});
    program.output_bytes += kSlotBytes;
  }

  const Substitution& change_;
  const ir::Statement& statement_;
  const ir::ApplyStmt& old_;
  const ir::Op& op_;
  Random& random_;
  ir::Case test_;
  std::vector<std::optional<ir::Operand>> sources_;
  std::set<int> placed_;

  ir::Block block_;
};

}  // namespace

ir::Case WithMoreThreads(ir::Case test, Random& random) {
  ir::Program& program = test.program;
  const int threads = program.threads;
  if (threads >= kThreads || program.blocks > 1 || !program.tiles.empty() ||
      !program.tensors.empty() || ir::Any<ir::CollectiveStmt>(program.body))
    return test;
  program.threads = kThreads;
  for (ir::InputSet& inputs : test.inputs) {
    const ir::InputSet others = generators::GenerateInputs(program, random);
    for (int i = threads; i < kThreads; ++i)
      inputs.records.push_back(i % 2 == 0 ? inputs.records[i / 2 % threads] : others.records[i]);
  }
  return test;
}

std::optional<ir::Case> Substitute(const ir::Case& test, const Substitution& change,
                                   Random& random) {
  const ir::ApplyStmt& old = *AllStatements(test.program)[change.statement]->As<ir::ApplyStmt>();
  if (Bits(change.op->result) != Bits(old.op->result) &&
      (!change.may_change_width || !old.shape.empty()))
    return std::nullopt;
  return Substituter(test, change, random).Run();
}

}  // namespace warpsmith::triage
