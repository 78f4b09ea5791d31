#include "oracles/launch_guess/guess.h"

#include <algorithm>
#include <map>

#include "absl/strings/match.h"
#include "ir/launch/launch_text.h"
#include "ir/numeric/conversion.h"
#include "ir/numeric/edge_values.h"
#include "oracles/judge/compare.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::oracles {
namespace {

using Item = Signature::Item;

constexpr int kGuesses = 48;
constexpr uint32_t kMostDynamicShared = 224 * 1024;

// A guess starts with this much room, and is then cut to what it used.
struct Room {
  size_t buffer_bytes;
  int64_t steps;
};
constexpr std::array kRooms = {Room{1 << 17, 3'000'000}, Room{1 << 22, 30'000'000}};
constexpr int64_t kStepsOfAllGuesses = 60'000'000;

// One guess. Its arguments are made from their text, so the flags that print it give it back.
class Guess {
 public:
  Guess(const Kernel& kernel, const Signature& signature, int number)
      : kernel_(kernel), signature_(signature), number_(number), random_(number) {}

  ir::Launch DrawGeometry(const Geometry& given) {
    ir::Launch launch;
    launch.block = given.block.value_or(DrawBlock());
    launch.cluster = given.cluster.value_or(ir::ToDim3(kernel_.required_cluster));
    launch.grid = launch.cluster;
    for (size_t axis = 0; axis < 2; ++axis) {
      if (Reads(axis == 0 ? "%ctaid.x" : "%ctaid.y") && number_ % 4 >= 2 && random_.Percent(70))
        launch.grid[axis] *= 2;
    }
    launch.grid = given.grid.value_or(launch.grid);
    launch.shared_bytes = given.shared_bytes.value_or(
        signature_.has_dynamic_shared
            ? kMostDynamicShared - std::min<uint32_t>(kernel_.shared_bytes, kMostDynamicShared)
            : 0);
    // Sizes and strides are often alike, and like the number of threads.
    const std::array<int64_t, 8> common = {
        static_cast<int64_t>(ir::Volume(launch.block)), 0, 64, 1024, 16, 1, 100, 256};
    common_integer_ = common[number_ / 3 % common.size()];
    return launch;
  }

  // `sizes` has the bytes of each buffer, by its argument's number.
  absl::StatusOr<std::vector<ir::Argument>> Arguments(
      const std::function<size_t(size_t)>& sizes) const {
    Random random = random_;
    std::vector<ir::Argument> arguments;
    auto item = signature_.items.begin();
    for (size_t parameter = 0; parameter < kernel_.parameter_count; ++parameter) {
      int64_t offset = 0;
      const auto add = [&](const std::string& text, int64_t bytes) {
        ASSIGN_OR_RETURN(arguments.emplace_back(),
                         ir::ParseArgument(Cat(offset > 0 ? "+" : "", text), 0));
        offset += bytes;
        return absl::OkStatus();
      };
      const auto pad_to = [&](int64_t end) {
        // A field of 2, 4 or 8 bytes would be aligned.
        if (offset > 0 && end - offset > 1 && end - offset <= 8) {
          while (offset < end && offset % (end - offset) != 0) RETURN_IF_ERROR(add("u8:0", 1));
        }
        return offset < end ? add(Cat("struct:zeros:", end - offset), end - offset)
                            : absl::OkStatus();
      };
      for (; item != signature_.items.end() && std::cmp_equal(item->parameter, parameter); ++item) {
        RETURN_IF_ERROR(pad_to(item->offset));
        RETURN_IF_ERROR(add(TextOf(*item, sizes(arguments.size()), random), item->bytes));
      }
      RETURN_IF_ERROR(pad_to(kernel_.regions[parameter].bytes));
    }
    return arguments;
  }

 private:
  bool Reads(const char* name) const { return signature_.special_registers.contains(name); }

  ir::Dim3 DrawBlock() {
    if (!kernel_.required_threads.empty()) return ir::ToDim3(kernel_.required_threads);
    const ir::Dim3 most =
        kernel_.most_threads.empty() ? ir::Dim3{1024, 1, 1} : ir::ToDim3(kernel_.most_threads);
    if (number_ % 3 == 1) return {1, 1, 1};
    ir::Dim3 block = {random_.Pick({32U, 32U, 64U, 128U, 256U}), 1, 1};
    if (Reads("%tid.y"))
      block = random_.Pick(
          {ir::Dim3{32, 8, 1}, ir::Dim3{16, 16, 1}, ir::Dim3{8, 4, 1}, ir::Dim3{32, 32, 1}});
    if (!Reads("%tid.x") && !Reads("%tid.y")) block = {32, 1, 1};
    return ir::Volume(block) > ir::Volume(most) ||
                   (!kernel_.most_threads.empty() && number_ % 3 == 0)
               ? most
               : block;
  }

  uint64_t DrawInteger(ir::Type type, Random& random) const {
    if (number_ < kGuesses / 2 || random.Percent(30)) return common_integer_;
    if (!signature_.compared.empty() && random.Percent(40)) {
      const auto constant =
          std::next(signature_.compared.begin(), random.Below(std::ssize(signature_.compared)));
      return static_cast<uint64_t>(*constant) + random.Between(-1, 1);
    }
    return random.Percent(50) ? random.Pick({0, 1, 2, 3, 7, 31, 32, 33, 128})
                              : EdgeValue(type, random);
  }

  std::string Content(ir::Type type, size_t bytes, Random& random) const {
    const int seed = random.Below(1000);
    if (number_ % 5 == 2 && IsFloat(type)) return Cat("whole:", Name(type), ":", bytes, ":", seed);
    const int kind = number_ < 3 ? 0 : random.Below(5);
    if (kind == 4 || (kind == 0 && type == ir::Type::kPred))
      return Cat("random:", bytes, ":", seed);
    return Cat(kind < 2 ? "small:" : "edges:",
               Name(type == ir::Type::kPred ? ir::Type::kU32 : type), ":", bytes, ":", seed);
  }

  // Any box of the bytes that the kernel waits for gives a kernel that is as well defined.
  std::string MapText(const Item& item, Random& random) const {
    Random alike(number_);
    int64_t bytes = int64_t{128} << alike.Below(8);
    if (!signature_.byte_counts.empty() && alike.Percent(90)) {
      bytes = *std::next(signature_.byte_counts.begin(),
                         alike.Below(std::ssize(signature_.byte_counts)));
      bytes = std::clamp<int64_t>(bytes / alike.Pick({1, 1, 1, 2, 2, 4}), 16, 1 << 17) / 16 * 16;
    }
    const int64_t words = bytes / 4;
    const int64_t inner =
        item.rank == 1 ? words : std::min<int64_t>(words & -words, words > 8192 ? 256 : 32);
    std::string box = Cat(inner);
    std::string extents = Cat(2 * inner);
    for (int i = 1; i < item.rank; ++i) {
      Append(box, "x", i == 1 ? words / inner : 1);
      Append(extents, "x", i == 1 ? 2 * words / inner : 1);
    }
    return Cat("tensormap:u32:", extents, ":", box,
               item.kind == Item::kMapPointer ? ":in=global:" : ":",
               Content(ir::Type::kPred, bytes * (item.rank == 1 ? 2 : 4), random));
  }

  std::string TextOf(const Item& item, size_t buffer_bytes, Random& random) const {
    if (item.kind == Item::kBuffer) return Content(item.type, buffer_bytes, random);
    if (item.kind != Item::kScalar) return MapText(item, random);
    const ir::Type raw = ir::UnsignedType(8 * item.bytes);
    uint64_t bits = DrawInteger(raw, random);
    if (IsFloat(item.type) && Bits(item.type) == Bits(raw))
      bits = number_ % 2 == 0 || number_ % 5 == 2
                 ? FromDouble(item.type, random.Pick({0.75, 1.0, 3.0, -1.25}))
                 : EdgeValue(item.type, random);
    return Cat(Name(raw), ":", bits & LowMask(Bits(raw)));
  }

  const Kernel& kernel_;
  const Signature& signature_;
  int number_;
  Random random_;
  int64_t common_integer_ = 0;
};

}  // namespace

Signature JoinSignatures(Signature optimised, const Signature& unoptimised) {
  std::vector<Item>& items = optimised.items;
  for (const Item& item : unoptimised.items) {
    const auto overlaps = [&](const Item& other) {
      return other.parameter == item.parameter && other.offset < item.offset + item.bytes &&
             item.offset < other.offset + other.bytes;
    };
    const auto known = std::ranges::find_if(items, overlaps);
    if (known == items.end()) {
      items.push_back(item);
    } else if (known->kind == Item::kScalar && item.kind == Item::kBuffer &&
               known->bytes == item.bytes) {
      *known = item;
    }
  }
  std::ranges::sort(items, {},
                    [](const Item& item) { return std::pair(item.parameter, item.offset); });
  optimised.special_registers.insert(unoptimised.special_registers.begin(),
                                     unoptimised.special_registers.end());
  optimised.has_dynamic_shared |= unoptimised.has_dynamic_shared;
  return optimised;
}

absl::StatusOr<Guesses> GuessLaunches(const Kernel& kernel, const std::string& name,
                                      const Signature& signature, const Geometry& given,
                                      const SourceTypes& types) {
  std::multimap<int64_t, ir::Launch, std::greater<>> safe;  // By the bits that each checks.
  std::set<std::vector<std::string>> seen;
  const auto attempt = [&](int number, const Room& room, int64_t& left) -> absl::Status {
    Guess guess(kernel, signature, number);
    ir::Launch launch = guess.DrawGeometry(given);
    launch.kernel = name;
    ASSIGN_OR_RETURN(launch.arguments, guess.Arguments([&](size_t) { return room.buffer_bytes; }));
    types.MendBools(launch);
    AddOutputs(kernel, launch, room.steps);
    const auto threads = static_cast<int64_t>(ir::Volume(launch.block));
    const int64_t steps = room.steps + (4 * std::ssize(kernel.steps) * threads);
    Rehearsal rehearsal{steps};
    const absl::StatusOr<Buffers> buffers =
        Emulate(kernel, launch, Strictness::kReference, &rehearsal);
    left -= steps - rehearsal.steps + static_cast<int64_t>(room.buffer_bytes);
    RETURN_IF_ERROR(buffers.status());
    ASSIGN_OR_RETURN(launch.arguments, guess.Arguments([&](size_t i) {
      return (std::max<size_t>(rehearsal.reach[i], 1) + 15) / 16 * 16;
    }));
    types.MendBools(launch);
    if (!given.shared_bytes)
      launch.shared_bytes = RoundUp(static_cast<int>(rehearsal.dynamic_shared_reach), 16);
    if (seen.insert(LaunchFlags(launch)).second)
      safe.emplace(CountBits(*buffers).checked, std::move(launch));
    return absl::OkStatus();
  };

  Guesses guesses;
  absl::Status race;
  for (const Room& room : kRooms) {
    int64_t left = kStepsOfAllGuesses;
    for (int number = 0; number < kGuesses && (left > 0 || number < 3); ++number) {
      const absl::Status outcome = attempt(number, room, left);
      guesses.dropped += outcome.ok() ? 0 : 1;
      guesses.first_error.Update(outcome);
      if (absl::StrContains(outcome.message(), "a race")) race.Update(outcome);
      if (outcome.ok() && room.steps > kRooms[0].steps) break;  // One large launch is enough.
    }
    if (!safe.empty()) break;
  }
  if (safe.empty())
    return WithContext(guesses.first_error, "no guessed launch is safe; give one with --arg");
  // A kernel that tells its threads apart was not written for only one.
  const auto alone = [](const auto& entry) { return ir::Volume(entry.second.block) == 1; };
  if (!race.ok() && signature.special_registers.contains("%tid.x") &&
      std::ranges::all_of(safe, alone))
    return WithContext(race, "with more than one thread (--block 1 runs it alone)");
  for (auto& [bits, launch] : safe) guesses.launches.push_back(std::move(launch));
  return guesses;
}

}  // namespace warpsmith::oracles
