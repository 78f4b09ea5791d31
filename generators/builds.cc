#include "generators/builds.h"

#include <algorithm>
#include <map>
#include <set>

#include "support/random.h"

namespace warpsmith::generators {
namespace {

using Choices = std::vector<std::vector<std::string>>;

// Greedy: each row starts from a pair that is still missing, and leaves a choice at its usual
// alternative unless another covers more.
class CoveringArray {
 public:
  CoveringArray(const Choices& choices, const ir::Build& plain,
                const BuildSchedule::Filter& supported)
      : choices_(choices), plain_(plain), supported_(supported) {
    for (size_t a = 0; a < choices.size(); ++a) {
      for (size_t b = a + 1; b < choices.size(); ++b) {
        for (size_t i = 0; i < choices[a].size() * choices[b].size(); ++i) {
          const Pair pair = {a, i / choices[b].size(), b, i % choices[b].size()};
          if (BuildOf(RowWith(pair))) missing_.insert(pair);
        }
      }
    }
  }

  std::vector<ir::Build> Rows(Random& random) {
    std::vector<ir::Build> builds;
    while (!missing_.empty()) {
      const Pair start = *std::next(missing_.begin(), random.Below(std::ssize(missing_)));
      Row row = RowWith(start);
      for (size_t choice = 0; choice < row.size(); ++choice) {
        if (choice != start[0] && choice != start[2]) Improve(row, choice);
      }
      for (const Pair& pair : PairsOf(row)) missing_.erase(pair);
      builds.push_back(BuildOf(row).value_or(plain_));
    }
    return builds;
  }

 private:
  using Row = std::vector<size_t>;
  using Pair = std::array<size_t, 4>;  // A choice and its alternative, twice.

  Row RowWith(const Pair& pair) const {
    Row row(choices_.size());
    row[pair[0]] = pair[1];
    row[pair[2]] = pair[3];
    return row;
  }

  static std::vector<Pair> PairsOf(const Row& row) {
    std::vector<Pair> pairs;
    for (size_t a = 0; a < row.size(); ++a) {
      for (size_t b = a + 1; b < row.size(); ++b) pairs.push_back({a, row[a], b, row[b]});
    }
    return pairs;
  }

  std::optional<ir::Build> BuildOf(const Row& row) const {
    std::vector<std::string> words;
    for (size_t i = 0; i < row.size(); ++i) {
      std::ranges::copy(ir::BuildWords(choices_[i][row[i]]), std::back_inserter(words));
    }
    const absl::StatusOr<ir::Build> build = ParseBuild(words, plain_, {});
    return build.ok() && supported_(*build) ? std::optional(*build) : std::nullopt;
  }

  void Improve(Row& row, size_t choice) const {
    const auto gain = [&](const Row& candidate) {
      return std::ranges::count_if(PairsOf(candidate),
                                   [&](const Pair& pair) { return missing_.contains(pair); });
    };
    Row other = row;
    for (other[choice] = 1; other[choice] < choices_[choice].size(); ++other[choice]) {
      if (gain(other) > gain(row) && BuildOf(other)) row = other;
    }
  }

  const Choices& choices_;
  const ir::Build& plain_;
  const BuildSchedule::Filter& supported_;
  std::set<Pair> missing_;
};

// Of each eight turns, three are rows on the first target and one a row on any. A GPU runs few
// targets, and the others cost the time of the interpreter.
constexpr int64_t kRound = 8;

}  // namespace

Choices BuildChoices(const ir::Language& language, const std::vector<ir::Arch>& targets) {
  Choices choices = {{"-O3", "-O0", "-O1", "-O2", "-Ofc=min", "-Ofc=mid", "-Ofc=max"},
                     {"", "-maxrregcount=24", "-maxrregcount=40"}};
  if (&language != &ir::kPtxLanguage) choices[0].emplace_back("-G");
  if (language.Takes(ir::BuildOption::kOptimisedDebug)) choices[0].emplace_back("-G --dopt=on");
  std::map<std::string_view, size_t> places;
  for (size_t i = 0; i < ir::kBuildOptions.size(); ++i) {
    const ir::BuildOptionRow& row = ir::kBuildOptions[i];
    if (row.choice == "level" || !language.Takes(static_cast<ir::BuildOption>(i))) continue;
    const auto [place, is_new] =
        places.emplace(row.choice.empty() ? row.word : row.choice, choices.size());
    if (is_new) choices.push_back({""});
    choices[place->second].emplace_back(row.word);
  }
  choices.emplace_back();
  for (const ir::Arch& target : targets) choices.back().push_back(target.name());
  return choices;
}

BuildSchedule::BuildSchedule(const ir::Language& language, const std::vector<ir::Arch>& targets,
                             uint64_t seed, Filter supported, bool roams)
    : plain_(ir::Build{.arch = targets[0]}.At(ir::Level::kO3, language)),
      seed_(seed),
      supported_(std::move(supported)) {
  Random random(seed);
  on_first_target_ =
      CoveringArray(BuildChoices(language, {targets[0]}), plain_, supported_).Rows(random);
  on_all_targets_ = CoveringArray(BuildChoices(language, targets), plain_, supported_).Rows(random);
  std::ranges::copy_if(targets, std::back_inserter(other_chips_), [&](const ir::Arch& one) {
    return roams && one.number != targets[0].number;
  });
}

int64_t BuildSchedule::period() const { return kRound * std::ssize(on_all_targets_); }

ir::Build BuildSchedule::At(int64_t turn) const {
  if (turn % 2 == 0 || on_all_targets_.empty()) return DrawUsual(turn);
  const int64_t round = turn / kRound;
  if (turn % kRound == kRound - 1) return on_all_targets_[round % on_all_targets_.size()];
  return on_first_target_[((3 * round) + (turn % kRound / 2)) % on_first_target_.size()];
}

ir::Build BuildSchedule::DrawUsual(int64_t turn) const {
  Random random(DeriveSeed(seed_, turn));
  ir::Build build = plain_;
  if (random.Percent(25))
    build.level = random.Pick({ir::Level::kO1, ir::Level::kO2, ir::Level::kO2});
  if (random.Percent(10)) build.max_registers = random.Pick({24, 32, 40, 64});
  for (size_t i = 0; i < ir::kBuildOptions.size(); ++i) {
    if (random.Percent(5)) build.Set(static_cast<ir::BuildOption>(i));
  }
  // It is the default of ptxas, where it costs only the ops that name no rounding their exactness.
  if (!build.has_front_end() && random.Percent(25)) build.Set(ir::BuildOption::kFmad);
  build.options = build.At(build.level).options;
  if (!other_chips_.empty() && random.Percent(45)) build.arch = random.Pick(other_chips_);
  if (!supported_(build)) build = plain_;
  // Most kernels stay fit for older toolchains.
  for (const int isa : {ir::kNewestIsa, 92, 88}) {
    ir::Build newer = build;
    newer.isa = isa;
    if (turn % 4 == 0 && plain_.isa == 0 && supported_(newer)) return newer;
  }
  return build;
}

}  // namespace warpsmith::generators
