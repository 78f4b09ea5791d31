#include "oracles/sass_emulator/execute/combiner.h"

namespace warpsmith::oracles::sass {

ir::Reduction ReductionOf(const Instruction& in) {
  using enum ir::Reduction;
  if (in.Has("ADD")) return kAdd;
  if (in.Has("MIN")) return kMin;
  if (in.Has("MAX")) return kMax;
  if (in.Has("AND")) return kAnd;
  if (in.Has("OR")) return kOr;
  if (in.Has("XOR")) return kXor;
  if (in.Has("INC")) return kInc;
  return in.Has("DEC") ? kDec : kNone;
}

Combiner CombinerOf(const Instruction& in) {
  return Combiner::Of(ReductionOf(in), in.type(0, in.Has("64") ? ir::Type::kU64 : ir::Type::kU32),
                      in.Has("FTZ"));
}

}  // namespace warpsmith::oracles::sass
