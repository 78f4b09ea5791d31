#include "triage/pattern/flow.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "ir/ops/hiding.h"
#include "ir/ops/op_table.h"
#include "ir/program/edit.h"
#include "ir/ws/ws_format.h"
#include "support/text.h"
#include "triage/pattern/family.h"
#include "triage/pattern/ptx_names.h"

namespace warpsmith::triage {
namespace {

constexpr int kNeverWritten = -1;

bool IsPlainCopy(const ir::Statement& statement) {
  return statement.op() != nullptr && statement.op()->mnemonic == "mov" &&
         !statement.sources()[0].is_constant();
}

std::set<std::string> TraitsOf(const ir::Program& program, const ir::Statement& statement) {
  std::set<std::string> traits;
  if (statement.guard) traits.insert("guard");
  if (statement.Addresses(ir::Space::kUniform)) traits.insert("uniform");
  if (statement.Addresses(ir::Space::kTile)) traits.insert("shared");
  if (statement.tile() != nullptr && program.cluster > 1) traits.insert("cluster");
  for (const std::string_view word : OptionsOf(statement)) {
    if (word != "absolute") traits.emplace(word);
  }
  const auto* copy = statement.As<ir::CopyStmt>();
  if (copy == nullptr) return traits;
  if (statement.reduction() != ir::Reduction::kNone) traits.insert("reduce");
  if (statement.pipeline() != nullptr) traits.insert("pipeline");
  const ir::Tensor& tensor = program.tensors[copy->tensor];
  if (tensor.home == ir::Tensor::kEdited) traits.insert("edited map");
  if (tensor.home == ir::Tensor::kOverride) traits.insert("overriding map");
  for (const ir::TensorOption& option : OptionsOf(tensor.shape)) traits.emplace(option.name);
  return traits;
}

class FlowBuilder {
 public:
  explicit FlowBuilder(const ir::Program& program) : program_(program) {}

  Flow Run() {
    std::vector<std::string> context;
    AddNodes(program_.body, context);
    Writers writers;
    for (const ir::Variable& variable : program_.variables) {
      first_element_.push_back(writers.size());
      writers.resize(writers.size() + variable.size,
                     variable.writable() ? Nodes{kNeverWritten} : Nodes{});
    }
    Walk(program_.body, writers);
    for (size_t i = 0; i < flow_.size(); ++i) {
      Seen seen;
      Link(i, nullptr, seen);  // The run-time indices.
      ForEachSource(*flow_[i].statement,
                    [&](const ir::Operand& source) { Link(i, &source, seen); });
      FindConstants(i);
    }
    return std::move(flow_);
  }

 private:
  using Seen = absl::flat_hash_set<std::pair<int, bool>>;
  using Nodes = absl::InlinedVector<int, 4>;
  using Writers = std::vector<Nodes>;  // For each element, the nodes that may be last.

  void AddNodes(const ir::Block& block, std::vector<std::string>& context) {
    for (const ir::Statement& statement : block) {
      numbers_[&statement] = static_cast<int>(flow_.size());
      const std::string label = LabelOf(program_, statement);
      flow_.push_back({&statement, label, FamilyOf(label), TraitsOf(program_, statement)});
      flow_.back().is_copy = IsPlainCopy(statement);
      flow_.back().traits.insert(context.begin(), context.end());
      const bool repeats = statement.repeats() != nullptr;
      context.emplace_back(repeats                        ? "in loop"
                           : statement.Is<ir::CallStmt>() ? "in call"
                                                          : "in branch");
      for (const ir::Block& nested : statement.blocks()) AddNodes(nested, context);
      context.pop_back();
    }
  }

  static void Join(const Nodes& from, Nodes& into) {
    for (const int writer : from) {
      if (std::ranges::count(into, writer) == 0) into.push_back(writer);
    }
  }

  const Nodes& ReadBy(size_t number, const ir::Operand* operand) const {
    const auto found = reads_.find({number, operand});
    return found == reads_.end() ? none_ : found->second;
  }

  void Walk(const ir::Block& block, Writers& writers) {
    for (const ir::Statement& statement : block) {
      const int number = numbers_[&statement];
      const auto read = [&](const ir::Operand* operand, int variable, int element) {
        Join(writers[first_element_[variable] + element], reads_[{number, operand}]);
      };
      ForEachSource(statement, [&](const ir::Operand& source) {
        for (const int element : ElementsTouched(program_, statement, source))
          read(&source, source.variable, element);
      });
      ForEachIndex(statement, [&](const ir::Index& index) {
        if (index.dynamic()) read(nullptr, index.variable, 0);
      });
      for (const int element : ElementsWritten(program_, statement)) {
        const ir::Operand& target = *statement.target();
        Nodes& last = writers[first_element_[target.variable] + element];
        if (!statement.guard && !target.start.dynamic()) last.clear();
        Join({number}, last);
      }
      if (!statement.blocks().empty()) WalkBlocks(statement, writers);
    }
  }

  void WalkBlocks(const ir::Statement& statement, Writers& writers) {
    const bool repeats = statement.repeats() != nullptr;
    // The second pass over a loop sees what the first wrote.
    for (int pass = 0; pass < (repeats && depth_ < kDeepestRepeated ? 2 : 1); ++pass) {
      Writers after = repeats ? writers : Writers(writers.size());
      depth_ += repeats ? 1 : 0;
      for (const ir::Block& nested : statement.blocks()) {
        Writers inside = writers;
        Walk(nested, inside);
        for (size_t i = 0; i < inside.size(); ++i) Join(inside[i], after[i]);
      }
      depth_ -= repeats ? 1 : 0;
      writers = std::move(after);
    }
  }

  void Link(size_t consumer, const ir::Operand* operand, Seen& seen) {
    for (const int writer : ReadBy(consumer, operand)) Follow(flow_[consumer], writer, true, seen);
  }

  void Follow(FlowNode& consumer, int writer, bool direct, Seen& seen) {
    if (writer == kNeverWritten || !seen.insert({writer, direct}).second) return;
    const ir::Statement& statement = *flow_[writer].statement;
    const bool copy = IsPlainCopy(statement);
    consumer.origins.insert(writer);
    if (!copy && direct) consumer.producers.insert(writer);
    const bool moves =
        statement.op() != nullptr
            ? statement.op()->certainty == ir::Certainty::kCopy && !IsHiding(*statement.op())
            : statement.Is<ir::RecastStmt>();
    for (size_t i = 0; moves && i < statement.sources().size(); ++i) {
      for (const int earlier : ReadBy(writer, &statement.sources()[i]))
        Follow(consumer, earlier, direct && copy, seen);
    }
  }

  // What a compiler can fold. A value that is computed from constants may be of any kind.
  void FindConstants(size_t number) {
    const ir::Statement& statement = *flow_[number].statement;
    Constants& constants = flow_[number].constants;
    for (size_t i = 0; i < std::min(statement.sources().size(), constants.size()); ++i) {
      const ir::Operand& source = statement.sources()[i];
      if (source.is_constant()) {
        constants[i] = KindOfConstant(
            source.constant, statement.op() != nullptr ? Bits(statement.op()->operands[i]) : 32);
        continue;
      }
      if (program_.Of(source).role == ir::Variable::kParameter) constants[i] = kParameter;
      for (const int writer : ReadBy(number, &source))
        constants[i] |= writer == kNeverWritten ? uint8_t{kZeroConstant} : ResultOf(writer);
    }
  }

  uint8_t ResultOf(int number) const {
    const FlowNode& node = flow_[number];
    const ir::Op* op = node.statement->op();
    if (op == nullptr || IsHiding(*op)) return 0;
    if (op->mnemonic == "mov") return node.constants[0];
    return std::ranges::all_of(std::span(node.constants).first(op->arity()), MayFold) ? kAnyConstant
                                                                                      : 0;
  }

  static constexpr int kDeepestRepeated = 4;  // Each level doubles the work.

  const ir::Program& program_;
  Flow flow_;
  absl::flat_hash_map<const ir::Statement*, int> numbers_;
  std::vector<size_t> first_element_;
  absl::flat_hash_map<std::pair<size_t, const ir::Operand*>, Nodes> reads_;
  Nodes none_;
  int depth_ = 0;
};

std::string_view ClassOf(ir::Type type, bool by_width) {
  if (type == ir::Type::kPred) return "pred";
  if (IsInteger(type)) return by_width && LaneBits(type) <= 16 ? "short" : "int";
  if (LaneBits(type) <= 8) return "narrow";
  return LaneBits(type) == 16 ? "half" : "float";
}

}  // namespace

ConstantKind KindOfConstant(uint64_t bits, int width) {
  if (bits < 64) return bits == 0 ? kZeroConstant : kSmallConstant;
  return (bits >> (width - 1)) != 0 ? kNegativeConstant : kLargeConstant;
}

std::string LabelOf(const ir::Program& program, const ir::Statement& statement) {
  const auto bits = [&](const ir::Operand& view) { return Bits(program.Of(view).type); };
  const std::string_view word = FirstWord(statement);
  if (const auto* access = statement.As<ir::AccessStmt>())
    return Cat(word, ".b", 8 * access->width);
  if (const auto* recast = statement.As<ir::RecastStmt>())
    return Cat(word, ".b", bits(recast->target), ".b", bits(recast->source));
  if (const auto* atomic = statement.As<ir::AtomicStmt>())
    return Cat(word, ".", Name(atomic->reduction), ".b", bits(atomic->value));
  return Cat(
      statement.Is<ir::ApplyStmt>() && statement.style == ir::kHiddenStepsStyle ? "hidden " : "",
      word);
}

Flow FlowOf(const ir::Program& program) { return FlowBuilder(program).Run(); }

std::string FamilyOf(const std::string& label) {
  const ir::Op* op = ir::OpTable::Get().Find(label);
  if (op == nullptr) {
    const std::string word = label.substr(0, label.find('.'));
    const std::vector<std::string> parts = Split(label, '.');
    if (word == "recast" && parts.size() == 3)
      return ParseUnsigned(parts[1].substr(1)) < ParseUnsigned(parts[2].substr(1)) ? "unpack"
                                                                                   : "pack";
    return word == "atomic" ? word + label.substr(label.rfind('.')) : word;
  }
  const bool truncates = op->group == ir::Group::kCast && IsInteger(op->type) &&
                         IsInteger(op->result) && Bits(op->result) < Bits(op->type) &&
                         !op->Has(ir::Flag::kSat);
  if (truncates || op->mnemonic == "unpack") return "unpack";
  if (op->mnemonic == "pack") return "pack";
  if (op->group == ir::Group::kCast)
    return Cat(op->Has(ir::Flag::kSat) && IsInteger(op->type) ? "cvt.sat." : "cvt.",
               ClassOf(op->result, false), ".", ClassOf(op->type, false));
  return Cat(op->mnemonic, op->Has(ir::Flag::kSat) ? ".sat" : "",
             op->Has(ir::Flag::kHi) ? ".hi" : "", ".", ClassOf(op->type, true));
}

std::string AnyWithResultOf(const std::string& label) {
  const ir::Op* op = ir::OpTable::Get().Find(label);
  if (op == nullptr || op->result == ir::Type::kPred || IsInteger(op->result)) return "";
  return Cat("any ", ClassOf(op->result, false));
}

bool HasPtxFamily(const FlowNode& node, const std::string& family) {
  // Every kernel of a campaign is searched, so the opcodes are read only once.
  using Families = absl::flat_hash_map<const ir::Op*, absl::flat_hash_set<std::string>>;
  static const Families families = [] {
    Families all;
    for (const ir::Op& op : ir::OpTable::Get().all()) {
      for (const std::string& opcode : OpcodesOf(op.name)) {
        const Family one = FamilyOfOpcode(opcode);
        all[&op].insert({one.name, Split(one.name, '.')[0]});
        if (one.saturates) all[&op].emplace(kSaturation);
      }
    }
    return all;
  }();
  const auto found = families.find(node.statement->op());
  return found != families.end() && found->second.contains(family);
}

}  // namespace warpsmith::triage
