// Loads and stores.

#include "oracles/sass_emulator/execute/address.h"
#include "oracles/sass_emulator/opcodes/opcode.h"
#include "support/text.h"

namespace warpsmith::oracles::sass {
namespace {

int BytesOf(const Instruction& in) {
  if (in.Has("256")) return 32;
  if (in.Has("128")) return 16;
  return in.Has("64") ? 8 : SizeOf(in.type(0, ir::Type::kB32));
}

// An access of 32 bytes may end in a mask of the words that it moves. In each of its two register
// operands, those lie side by side. Nothing if the word at that offset is left out.
std::optional<int> RegisterOfWord(const Step& step, int at) {
  const uint64_t moved = step.in.Has("256") && step.has(3) ? step.operand(3).value : 0xff;
  if (((moved >> (at / 4)) & 1) == 0) return std::nullopt;
  return std::popcount((moved & LowMask(at / 4)) >> (at / 16 * 4));
}

// Fills the registers from operand 0 on. `load` gives the word of a lane at an offset.
template <typename Function>
void LoadRegisters(Step& step, const Function& load) {
  const int bytes = BytesOf(step.in);
  const int size = std::min(bytes, 4);
  const bool is_signed = IsSigned(step.in.type(0, ir::Type::kB32));
  for (int at = 0; at < bytes; at += 4) {
    const std::optional<int> number = RegisterOfWord(step, at);
    if (!number) continue;
    Words words{};
    step.open = 0;
    for (const int lane : LanesOf{step.active}) {
      const ir::Value value = load(lane, at, size);
      words[lane] =
          static_cast<uint32_t>(is_signed ? SignExtend(value.bits, 8 * size) : value.bits);
      if (value.open != 0) step.open |= OnlyLane(lane);
    }
    // Of 32 bytes, the first operand gets the upper half.
    step.Write(bytes == 32 && at < 16 ? 1 : 0, words, *number);
  }
}

// Where an access leads in each active lane. Mostly all reach one buffer, or each its own stack, so
// only the first is looked up.
class LanePlaces {
 public:
  LanePlaces(Step& step, int number, Space space, bool write)
      : addresses_(AddressesOf(step, number, space)), first_lane_(step.first_lane()) {
    const int bytes = BytesOf(step.in);
    const auto locate = [&](int lane) {
      return step.failed() ? Machine::Place{}
                           : Locate(step, lane, addresses_[lane], space, bytes, write);
    };
    first_ = locate(first_lane_);
    stride_ = first_.global || first_.block >= 0 ? 0 : first_.memory.size();
    const size_t size = first_.memory.size();
    const LaneMask inside = LanesWhere([&](int lane) {
      return At(lane) < size && At(lane) + bytes <= size && (addresses_[lane] & (bytes - 1)) == 0;
    });
    if ((step.active & ~inside) == 0 && step.cluster.choices.observer == nullptr) return;
    each_.resize(ir::kWarpSize);
    for (const int lane : LanesOf{step.active})
      each_[lane] = lane == first_lane_ ? first_ : locate(lane);
  }

  Machine::Place operator[](int lane) const {
    if (!each_.empty()) return each_[lane];
    return {
        .memory = {first_.memory.data() + ((lane - first_lane_) * stride_), first_.memory.size()},
        .at = At(lane),
        .global = first_.global,
        .block = first_.block};
  }

 private:
  uint64_t At(int lane) const { return first_.at + addresses_[lane] - addresses_[first_lane_]; }

  Pairs addresses_;
  int first_lane_;
  Machine::Place first_;
  size_t stride_ = 0;                 // Between the memories of two lanes.
  std::vector<Machine::Place> each_;  // Only where they do not follow from the first.
};

template <Space Where>
void LoadFrom(Step& step) {
  const LanePlaces places(step, step.in.Has("256") ? 2 : 1, Where, false);
  for (const int lane : LanesOf{Where == Space::kGeneric ? step.active : 0}) {
    if (!IsOneOf(places[lane].block, {-1, step.warp.block}))
      step.cluster.AwaitAnotherBlock(step.warp);
  }
  if (!step.failed())
    LoadRegisters(step,
                  [&](int lane, int at, int size) { return Load(step, places[lane], at, size); });
}

void LoadFromBank(Step& step) {
  const Operand& constant = step.operand(1);
  const Words indices = step.ReadSlot(constant.slot);
  // Mostly all lanes read the same word.
  std::optional<uint32_t> last_address;
  ir::Value last;
  LoadRegisters(step, [&](int lane, int at, int size) {
    const auto address = static_cast<uint32_t>(indices[lane] + constant.value + at);
    if (std::exchange(last_address, address) != address)
      last = LoadConstant(step, constant.bank, address, size);
    return last;
  });
}

template <Space Where>
void StoreTo(Step& step) {
  const LanePlaces places(step, 0, Where, true);
  const int bytes = BytesOf(step.in);
  // Of lanes that store to one place, any may come last.
  const int order = step.cluster.Draw(ir::kWarpSize);
  for (int at = 0; at < bytes && !step.failed(); at += 4) {
    const std::optional<int> number = RegisterOfWord(step, at);
    if (!number) continue;
    step.open = 0;
    const Words words = step.Read(1 + (at / 16), *number);
    for (int i = 0; i < ir::kWarpSize; ++i) {
      const int lane = i ^ order;
      if (HasLane(step.active, lane))
        Store(places[lane], at, std::min(bytes, 4), words[lane], HasLane(step.open, lane));
    }
  }
}

void QuerySpace(Step& step) {
  const Pairs addresses = AddressesOf(step, 2, Space::kGeneric);
  step.WritePredicate(
      0, LanesWhere([&](int lane) {
        const uint64_t window = step.cluster.choices.Unmoved(addresses[lane]) >> 32 << 32;
        if (step.in.Has("G")) return window != kSharedWindow && window != kLocalWindow;
        if (step.in.Has("L")) return window == kLocalWindow;
        return window == kSharedWindow &&
               (!step.in.Has("S") ||
                std::cmp_equal((addresses[lane] >> kRankShift) & 0xff, step.warp.block));
      }));
  if (step.operand(1).slot != kZeroSlot) step.Lacks(MnemonicOf(step.in.text));
}

}  // namespace

// clang-format off
std::vector<Opcode> MemoryOpcodes() {
  using enum Space;
  const std::string sizes = "U8 S8 U16 S16 32 64 128 ";
  const std::string access = sizes + kAccessHints;
  return {
      {"LD.E", "rm", access, LoadFrom<kGeneric>},
      {"LDG.E", "rm", access, LoadFrom<kGlobal>},
      {"LDG.E", "rrmn?", Cat(kAccessHints, "256"), LoadFrom<kGlobal>},
      {"LDL", "rm", access, LoadFrom<kLocal>},
      {"LDS", "rm", sizes, LoadFrom<kShared>},
      {"LDC ULDC LDCU", "rk", sizes, LoadFromBank},
      {"ST.E", "mr", access, StoreTo<kGeneric>},
      {"STG.E", "mr", access, StoreTo<kGlobal>},
      {"STG.E", "mrrn?", Cat(kAccessHints, "256"), StoreTo<kGlobal>},
      {"STL", "mr", access, StoreTo<kLocal>},
      {"STS", "mr", sizes, StoreTo<kShared>},
      {"QSPC.E.S QSPC.E.G QSPC.E.L QSPC.E.D", "prm", "", QuerySpace},
  };
}
// clang-format on

}  // namespace warpsmith::oracles::sass
