#include "oracles/sweep/sweep_kernel.h"

#include "absl/strings/str_replace.h"
#include "oracles/sweep/inputs.h"
#include "oracles/sweep/sweep_kernel.cu.h"
#include "routes/cuda/prelude.h"
#include "routes/cuda/values.h"
#include "routes/print/launches.h"
#include "support/text.h"

namespace warpsmith::oracles {
namespace {

std::string Hex(uint64_t value) { return Cat("0x", absl::Hex(value), "ull"); }

// `zero` comes from the host, so that the compiler cannot merge the conversion with its
// surroundings.
std::string ConvertText(const SweepTarget& target, const HashPlan& plan) {
  const ir::Op& op = *target.op;
  const ir::Type word = ir::UnsignedType(plan.operand_bits);
  std::string text;
  std::vector<std::string> sources;
  for (int i = 0; i < op.arity(); ++i) {
    const std::string value =
        plan.operand_bits == 64
            ? Cat("WideOperand(index, ", i, ", ", plan.conversion.from.is_float ? "true" : "false",
                  ")")
            : Cat("(NarrowOperand(index, ", i, ") & ", Hex(plan.valid_bits), ")");
    Append(text, "    const auto ", sources.emplace_back(Cat("a", i)), " = ",
           routes::CudaBitCast(Cat(routes::CudaType(word), "(", value, " ^ zero)"), word,
                               op.operands[i]),
           ";\n");
  }
  const ir::Type result = ir::UnsignedType(Bits(op.result));
  return Cat(text, "    ", routes::CudaType(result), " result;\n    ",
             routes::CudaAssignment(op, target.style, "result", result, sources),
             "\n    uint64_t bits = result ^ zero;");
}

// Gives open bits the values that Converter gives them.
std::string CanonicalText(const ir::Op& op) {
  if (!IsFloat(op.converts_to)) return "";
  const ir::Conversion::Side& to = op.conversion.to;
  const uint64_t padding = LowMask(static_cast<int>(to.padding));
  const uint64_t magnitude = (to.magnitude_mask << to.padding) | padding;
  const uint64_t largest_number = (to.max_finite + (to.has_infinity ? 1 : 0)) << to.padding;
  std::string text;
  for (const ir::Op::Lane& lane : op.lanes) {
    if (!to.has_nan) break;
    Append(text, "    if ((bits >> ", lane.to_bit, " & ", Hex(magnitude), ") > ",
           Hex(largest_number), ") bits = bits & ",
           Hex(~(LowMask(static_cast<int>(to.bits)) << lane.to_bit)), " | ",
           Hex(magnitude << lane.to_bit), ";\n");
  }
  return Cat(text, "    bits &= ", Hex(~padding), ";");
}

ir::Launch MakeLaunch(int kernel, uint64_t blocks, uint64_t words, uint64_t first_chunk,
                      bool give_values) {
  return {.kernel = routes::KernelName(kernel),
          .grid = {static_cast<uint32_t>(blocks), 1, 1},
          .block = {256, 1, 1},
          .arguments = {{ir::Argument::kBuffer, Bytes(8 * words)},
                        {ir::Argument::kValue, Bytes(8)},
                        {ir::Argument::kValue, LittleEndianBytes(first_chunk, 4)},
                        {ir::Argument::kValue, LittleEndianBytes(give_values ? 1 : 0, 4)}}};
}

}  // namespace

std::string SweepSource(std::span<const SweepTarget> targets) {
  std::string code = Cat("\n#define WARPSMITH_ON_BOTH __device__\n", kSweepSharedCode, "\n");
  for (int i = 0; i < std::ssize(targets); ++i) {
    const HashPlan plan = HashPlan::Of(*targets[i].op);
    code += "\n" + absl::StrReplaceAll(std::string(embedded::sweep_kernel_cu),
                                       {{"$NAME", routes::KernelName(i)},
                                        {"$COUNT", Cat(plan.chunk_inputs())},
                                        {"$CONVERT", ConvertText(targets[i], plan)},
                                        {"$CANONICAL", CanonicalText(*targets[i].op)}});
  }
  return routes::WithCudaPrelude(code);
}

ir::Launch HashLaunch(const HashPlan& plan, int kernel) {
  return MakeLaunch(kernel, plan.chunks(), plan.chunks(), 0, false);
}
ir::Launch ValuesLaunch(const HashPlan& plan, int kernel, uint64_t chunk) {
  return MakeLaunch(kernel, 1, plan.chunk_inputs(), chunk, true);
}

}  // namespace warpsmith::oracles
