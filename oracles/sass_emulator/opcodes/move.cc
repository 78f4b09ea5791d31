// Moves, selects and special registers.

#include "oracles/sass_emulator/execute/floats.h"
#include "oracles/sass_emulator/opcodes/opcode.h"

namespace warpsmith::oracles::sass {
namespace {

void Move(Step& step) {
  const Words low = step.Read(1);
  if (step.in.Has("64")) step.Write(0, step.Read(1, 1), 1);
  step.Write(0, low);
}

// Only the operand that a lane chooses counts as read there.
template <bool OfFloats>
void Select(Step& step) {
  const int bits = step.in.Has("64") ? 64 : 32;
  const LaneMask all = step.active;
  const LaneMask first = step.Predicate(3);
  LaneMask open = step.open;
  std::array<Pairs, 2> choices;
  for (const int i : {0, 1}) {
    step.active = all & (i == 0 ? first : ~first);
    step.open = 0;
    choices[i] = OfFloats ? ReadNumber(step, 1 + i, ir::Type::kF32) : step.ReadBits(1 + i, bits);
    open |= step.open & step.active;
  }
  step.active = all;
  step.open = open;
  step.WriteBits(0, InEachLane<uint64_t>([&](int lane) {
                   return choices[HasLane(first, lane) ? 0 : 1][lane];
                 }),
                 bits);
}

// The predicate says which lanes have another value than the one that was taken.
void MoveToUniform(Step& step) {
  const Words words = step.Read(2);
  const uint32_t taken = words[step.first_lane()];
  const LaneMask others = LanesWhere([&](int lane) { return words[lane] != taken; });
  step.Write(1, words);
  step.WritePredicate(0, others | (step.in.Has("OR") ? step.Predicate(0) : 0));
}

uint64_t SpecialValue(const Step& step, int lane) {
  const auto is = [which = step.operand(1).value](PlaceIn<kSpecialRegisters> name)
                      __attribute__((always_inline)) { return which == name.place; };
  const Machine& machine = step.cluster.machine;
  const ir::Dim3& block = machine.launch.block;
  const uint32_t thread = (step.warp.first_thread % machine.block_threads) + lane;
  if (is("SR_TID.X")) return thread % block[0];
  if (is("SR_TID.Y")) return thread / block[0] % block[1];
  if (is("SR_TID.Z")) return thread / block[0] / block[1];
  if (is("SR_CTAID.X")) return step.cluster.BlockIndex(step.warp.block)[0];
  if (is("SR_CTAID.Y")) return step.cluster.BlockIndex(step.warp.block)[1];
  if (is("SR_CTAID.Z")) return step.cluster.BlockIndex(step.warp.block)[2];
  if (is("SR_LANEID")) return lane;
  if (is("SR_EQMASK")) return OnlyLane(lane);
  if (is("SR_LTMASK")) return LowMask(lane);
  if (is("SR_LEMASK")) return LowMask(lane + 1);
  if (is("SR_GTMASK")) return ~LowMask(lane + 1);
  if (is("SR_GEMASK")) return ~LowMask(lane);
  if (is("SR_CgaCtaId")) return step.warp.block;
  if (is("SR_SWINHI")) return step.cluster.choices.Moved(kSharedWindow) >> 32;
  if (is("SR_LMEMHIOFF")) return machine.first_local;
  if (is("SR_SMEMSZ")) return kFirstOffset + machine.shared[0].cells.size();
  if (is("SR_GLOBALTIMERLO") || is("SR_CLOCKLO")) return step.warp.clock;
  if (is("SR_GLOBALTIMERHI") || is("SR_CLOCKHI")) return step.warp.clock >> 32;
  // SR_CgaSize chooses between the sizes of cluster that a launch allows, and ours allow one.
  return 0;
}

template <int Bits>
void ReadSpecial(Step& step) {
  const uint64_t which = step.operand(1).value;
  // Time passes quickly, so that a wait with a limit soon meets it. Meanwhile all others get a
  // turn.
  constexpr uint64_t kNanosecondsBetweenLooks = 100'000;
  if (which >= PlaceIn<kSpecialRegisters>("SR_GLOBALTIMERLO").place) {
    step.warp.clock += kNanosecondsBetweenLooks;
    step.open = kAllLanes;
    step.cluster.Yield();
  }
  if (which == PlaceIn<kSpecialRegisters>("SR_SMEMSZ").place)
    step.open = kAllLanes;  // A GPU rounds it up.

  step.WriteBits(0, InEachLane<uint64_t>([&](int lane) { return SpecialValue(step, lane); }),
                 step.in.Has("32") ? 32 : Bits);
}

}  // namespace

// clang-format off
std::vector<Opcode> MoveOpcodes() {
  return {
      {"MOV UMOV", "rx", "64 SPILL", Move},
      {"RPCMOV.32", "rr", "", Move},
      {"SEL USEL", "rxxp", "64", Select<false>},
      {"FSEL UFSEL", "rffp", "", Select<true>},
      {"R2UR", "p?rr", "OR BROADCAST FILL", MoveToUniform},
      {"S2R S2UR", "rs", "", ReadSpecial<32>},
      {"CS2R CS2UR", "rs", "32", ReadSpecial<64>},
  };
}
// clang-format on

}  // namespace warpsmith::oracles::sass
