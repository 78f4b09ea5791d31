// Forms of set and setp that have no op of their own. They come in thousands, and each is a plain
// test, then logic with a predicate, and then a choice of two constants.

#include "ir/ops/op_table.h"
#include "oracles/ptx_emulator/decode/step_decoder.h"
#include "support/text.h"

namespace warpsmith::oracles {

Step::Action StepDecoder::DecodeComparison(bool gives_predicates) {
  const ir::Type type = TakeType();
  const ir::Type given = gives_predicates ? ir::Type::kPred : TakeType();
  const auto logic = TakeChoice<std::string_view>(
      "", {{"and", "and.pred"}, {"or", "or.pred"}, {"xor", "xor.pred"}});
  const bool flushes = Take("ftz") && IsFloat(type);
  if (words_.size() != 1 || operands_.size() != (logic.empty() ? 3 : 4)) return Lacks();
  const ir::Op* test = ir::OpTable::Get().Find(
      Cat("setp.", std::exchange(words_, {})[0], flushes ? ".ftz." : ".", Name(Element(type))));
  const Slots results = Results(operands_[0]);
  const Slots sources = Sources(operands_.subspan(1, 2), Element(type));
  const Slots other = Sources(operands_.subspan(3), ir::Type::kPred);
  if (!status_.ok() || test == nullptr || sources.size() != 2 ||
      other.size() != operands_.size() - 3 || results.size() != 1 ||
      Lanes(type) > (gives_predicates ? 1 : 2))
    return Lacks();
  const int bits = Bits(given) / Lanes(type);
  if (!gives_predicates && !IsOneOf(bits, {16, 32})) return Lacks();

  Slots holds;  // In each lane.
  for (int lane = 0; lane < Lanes(type); ++lane) holds.push_back({layout_.NewSlot().index, 1});
  AddStep(WithLeeway({test, sources, holds[0], SecondOf(holds),
                      Lanes(type) == 2 ? Step::Compute::kUpperLane : Step::Compute::kNone}));
  for (Slot& one : holds) {
    if (!logic.empty()) one = layout_.Compute(logic, {one, other[0]});
  }
  if (gives_predicates) return Step::Compute{&ir::OpTable::Get().Move(given), holds, results[0]};
  // True is 1.0 in a float, and all ones in an integer.
  const uint64_t truth = IsFloat(given) ? Format(given).one() : LowMask(bits);
  Slots parts;
  for (const Slot& one : holds) {
    parts.push_back(
        layout_.Compute(Cat("selp.b", bits), {layout_.Constant(truth), layout_.Constant(0), one}));
  }
  return Step::Repack{parts, results, ir::UnsignedType(Bits(given))};
}

}  // namespace warpsmith::oracles
