#include "ptx/operands.h"

#include <array>

#include "ptx/constant.h"
#include "ptx/tokens.h"
#include "support/text.h"

namespace warpsmith::ptx {
namespace {

constexpr int kMaxOperandDepth = 4;
constexpr uint64_t kMaxNumberedLabels = 4096;

bool IsVariableName(std::string_view token) { return IsName(token) && token != kWarpSizeName; }

}  // namespace

std::span<const Operand> OperandReader::KeepFrom(size_t first) {
  const std::span<const Operand> kept =
      module_.pool->Keep(std::span<const Operand>(pending_).subspan(first));
  pending_.resize(first);
  return kept;
}

std::span<const Operand> OperandReader::ReadGuard() {
  const size_t begin = in_.offset();
  const bool negated = in_.TakeIf("!");
  const std::string_view name = TakeName(in_);
  Operand guard = scopes_.Find(name, function_, *module_.pool);
  guard.negated = negated;
  guard.text = {begin, in_.taken_end()};
  return module_.pool->KeepOne(guard);
}

std::span<const Operand> OperandReader::ReadOperands(std::string_view mnemonic) {
  mnemonic_ = mnemonic;
  while (in_.ok() && in_.Peek() != ";") {
    if (!pending_.empty()) in_.Expect(",");
    const bool is_label = mnemonic == "bra" || (mnemonic == "brx" && !pending_.empty());
    Operand operand = is_label ? LabelNamed(TakeName(in_)) : Read(0);
    if (in_.TakeIf("|")) {
      const std::array sides = {operand, Read(1)};
      operand = {.kind = Operand::kList,
                 .items = module_.pool->Keep<Operand>(sides),
                 .text = {operand.text.begin, in_.taken_end()}};
    }
    pending_.push_back(operand);
  }
  return KeepFrom(0);
}

std::span<const Operand> OperandReader::ReadBranchTargets() {
  do {
    const std::string_view name = TakeName(in_);
    if (!in_.TakeIf("<")) {
      pending_.push_back(LabelNamed(name));
      continue;
    }
    const uint64_t count = ReadCount(in_, kMaxNumberedLabels);
    in_.Expect(">");
    for (uint64_t i = 0; i < count; ++i)
      pending_.push_back(LabelNamed(module_.pool->Keep(Cat(name, i))));
  } while (in_.TakeIf(","));
  return KeepFrom(0);
}

Operand OperandReader::LabelNamed(std::string_view name) {
  return {.kind = Operand::kLabel, .index = scopes_.LabelNumber(name, function_)};
}

Operand OperandReader::Unsupported(std::string_view name, const Operand& inner) {
  return {.name = module_.pool->Keep(name), .items = module_.pool->KeepOne(inner)};
}

Operand OperandReader::Read(int depth) {
  if (depth > kMaxOperandDepth) in_.Fail("brackets nest too deep");
  const size_t begin = in_.offset();
  Operand operand = ReadBare(depth);
  operand.text = {begin, in_.taken_end()};
  return operand;
}

Operand OperandReader::ReadBare(int depth) {
  const std::string_view token = in_.Peek();
  if (IsVariableName(token)) return ReadNamed(depth);
  if (in_.TakeIf("[")) {
    Operand address = ReadList(Operand::kAddress, "]", depth);
    if (in_.TakeIf(".unified"))
      address.items = module_.pool->KeepOne(Unsupported("[...].unified", address));
    return address;
  }
  if (in_.TakeIf("{")) return ReadList(Operand::kList, "}", depth);
  if (depth == 0 && mnemonic_ == "call" && in_.TakeIf("("))
    return ReadList(Operand::kList, ")", depth);
  if ((token == "!" || token == "-") && IsVariableName(in_.PeekSecond())) {
    in_.Take();
    const std::string_view name = in_.Peek();
    Operand operand = ReadNamed(depth);
    if (token == "-") return Unsupported(Cat("-", name), operand);  // Only vmad takes it.
    operand.negated = true;
    return operand;
  }
  if (!IsNumber(token) && token != kWarpSizeName && token.find_first_of("(+-!~") != 0)
    in_.FailExpecting("an operand");
  const Constant constant = ReadConstant(in_);
  if (constant.is_integer()) return {.kind = Operand::kInteger, .bits = constant.bits};
  return {.kind = constant.kind == Constant::kFloat32 ? Operand::kFloat32 : Operand::kFloat64,
          .bits = constant.bits};
}

Operand OperandReader::ReadList(Operand::Kind kind, std::string_view closer, int depth) {
  const size_t first = pending_.size();
  while (in_.Until(closer)) {
    if (pending_.size() > first) in_.Expect(",");
    pending_.push_back(Read(depth + 1));
  }
  return {.kind = kind, .items = KeepFrom(first)};
}

Operand OperandReader::ReadNamed(int depth) {
  const std::string_view name = in_.Take();
  Operand operand = scopes_.Find(name, function_, *module_.pool);
  if (IsDotted(in_.Peek())) return ReadSelected(name, operand);
  if (operand.kind == Operand::kSymbol && in_.TakeIf("[")) return ReadElement(operand, depth);
  if (in_.TakeIf("+") || in_.Peek() == "-") operand.bits = ReadInteger(in_);
  if (operand.kind == Operand::kList && operand.bits != 0)
    return Unsupported(Cat(name, "+", operand.bits), operand);
  return operand;
}

Operand OperandReader::ReadSelected(std::string_view name, const Operand& whole) {
  const std::string_view selector = in_.Take();
  if (whole.kind == Operand::kName) return {.name = module_.pool->Keep(Cat(name, selector))};
  const std::optional<int> lane = LaneOfSelector(selector);
  if (lane && *lane < std::ssize(whole.items)) return whole.items[*lane];
  // As the bytes and halves that video instructions pick.
  return Unsupported(Cat(name, selector), whole);
}

// a[i] is the element itself to a load or a store, and its address to other instructions.
Operand OperandReader::ReadElement(Operand array, int depth) {
  const Operand index = Read(depth + 1);
  in_.Expect("]");
  const Symbol& symbol = module_.symbols[array.index];
  if (symbol.index_scale == 0) {
    array = Unsupported(Cat(symbol.name, "[...] of vectors"), array);
  } else if (index.kind == Operand::kInteger) {
    array.bits = index.bits * symbol.index_scale;
  } else {
    array.items = module_.pool->KeepOne(index);
  }
  if (!IsOneOf(mnemonic_, {"ld", "ldu", "st"})) return array;
  return {.kind = Operand::kAddress, .items = module_.pool->KeepOne(array)};
}

}  // namespace warpsmith::ptx
