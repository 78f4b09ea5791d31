#include "triage/evidence/values.h"

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "oracles/judge/compare.h"
#include "support/text.h"

namespace warpsmith::triage {
namespace {

constexpr size_t kMostValues = 8;

struct Stored {
  ir::Type type = ir::Type::kB8;
  std::string place;
};

Stored StoredAt(const ir::Program& program, const ir::Launch& launch, oracles::BytePlace place) {
  if (place.buffer == 0) {
    const int offset = static_cast<int>(place.byte % program.output_bytes);
    const ir::Operand* stored = nullptr;
    ir::ForEach<ir::StoreStmt>(program.body, [&](const ir::StoreStmt& store) {
      const ir::Index& at = store.address.at;
      if (store.address.space == ir::Space::kOutput && offset >= at.offset &&
          offset < at.highest() + program.AccessBytes(store))
        stored = &store.registers;
    });
    ir::Type type = stored != nullptr ? program.Of(*stored).type : ir::Type::kB8;
    // The op that made the value knows better than its variable whether it is signed, or a float.
    ir::ForEach<ir::ApplyStmt>(program.body, [&](const ir::ApplyStmt& maker) {
      if (stored != nullptr && maker.target.variable == stored->variable &&
          Info(maker.op->result).kind != ir::TypeInfo::kBits && maker.op->result != ir::Type::kTf32)
        type = maker.op->result;
    });
    return {type, Cat("thread ", place.byte / program.output_bytes, ", out[",
                      offset / SizeOf(type) * SizeOf(type), "]")};
  }
  ir::Type type = ir::Type::kB8;
  size_t buffer = 0;
  for (const ir::Argument& argument : launch.arguments) {
    if (argument.has_buffer() && buffer++ == place.buffer && argument.has_map())
      type = VariableType(argument.tensor.element);
  }
  return {type, Cat("buffer ", place.buffer, ", byte ", place.byte / SizeOf(type) * SizeOf(type))};
}

std::string NumberText(ir::Type type, uint64_t bits) {
  std::vector<std::string> lanes;
  for (int lane = 0; lane < Lanes(type); ++lane) {
    const uint64_t part = (bits >> (lane * LaneBits(type))) & LowMask(LaneBits(type));
    if (IsFloat(type)) {
      lanes.push_back(
          absl::StrFormat("%.*g", Bits(type) == 64 ? 17 : 9, ToDouble(Format(type), part)));
    } else {
      lanes.push_back(IsSigned(type) ? Cat(SignExtend(part, LaneBits(type))) : Cat(part));
    }
  }
  return lanes.size() == 1 ? lanes[0] : Cat("{", absl::StrJoin(lanes, ", "), "}");
}

std::string SymptomOf(ir::Type type, uint64_t expected, uint64_t actual, uint64_t before) {
  const int bits = Bits(type);
  const uint64_t sign = uint64_t{1} << (bits - 1);
  if (actual == before && expected != before && bits > 8) return "stores nothing";
  if (expected == before) return "stores where it should not";
  if (IsFloat(type) && Lanes(type) == 1 && (expected ^ actual) == sign)
    return (expected & sign) != 0 ? "loses the sign" : "flips the sign";
  for (int low = 8; low < bits && !IsFloat(type); low *= 2) {
    const uint64_t part = actual & LowMask(low);
    if (actual == part && expected == (SignExtend(part, low) & LowMask(bits)))
      return "loses the sign";
  }
  // Any two round floats agree in their lower halves.
  const bool has_halves = bits >= 16 && (!IsFloat(type) || Lanes(type) > 1);
  if (has_halves && expected > 1 && ((expected ^ actual) & LowMask(bits / 2)) == 0)
    return "gets the upper half wrong";
  if (!IsFloat(type) || Lanes(type) > 1 ||
      Format(type).IsNan(expected) == Format(type).IsNan(actual))
    return "";
  return Format(type).IsNan(actual) ? "gives a NaN for a number" : "gives a number for a NaN";
}

std::string ValueText(ir::Type type, uint64_t bits) {
  return absl::StrFormat("%s (0x%0*x)", NumberText(type, bits), 2 * SizeOf(type), bits);
}

}  // namespace

WrongValues DecodeWrongValues(const oracles::Subject& subject, const ir::Program& program,
                              const oracles::Verdict& verdict) {
  WrongValues values;
  if (verdict.actual.empty()) return values;
  const ir::Launch& launch = subject.launches[verdict.launch];
  const oracles::Buffers& expected = subject.expected[verdict.launch];
  for (const oracles::BytePlace place : oracles::WrongBytes(expected, verdict.actual)) {
    const auto [type, where] = StoredAt(program, launch, place);
    if (!values.first.empty() && values.first.back().place == where) continue;
    const size_t size = SizeOf(type);
    const size_t first = place.byte / size * size;
    if (values.first.size() == kMostValues || first + size > expected[place.buffer].size()) break;
    const auto word = [&](const Bytes& bytes) {
      return ReadLittleEndian(std::span(bytes).subspan(first, size));
    };
    const uint64_t right = word(oracles::BitsOf(expected[place.buffer]));
    const uint64_t wrong = word(verdict.actual[place.buffer]);
    if (values.first.empty()) {
      // Only the output starts out as poison.
      values.symptom =
          SymptomOf(type, right, wrong,
                    place.buffer == 0 ? word(launch.arguments[0].bytes) : ~(right | wrong));
    }
    values.first.push_back(
        {where, std::string(Name(type)), ValueText(type, right), ValueText(type, wrong)});
  }
  return values;
}

}  // namespace warpsmith::triage
