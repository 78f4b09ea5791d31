#include "oracles/judge/blame.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "absl/strings/str_format.h"
#include "ir/ops/op.h"
#include "support/text.h"

namespace warpsmith::oracles {
namespace {

// Of the results that one line has, those that are tried in an instruction's place.
constexpr int kMostMends = 4;
// Each try is one more execution.
constexpr int64_t kMostStepsOfTries = 2'000'000;

// What a register would hold if it had a result of the PTX, or one half of one.
struct Word {
  bool Is(uint32_t word) const {
    return ((word ^ bits) & known) == 0 || (is_narrow && (((word >> 16) ^ bits) & known) == 0);
  }
  uint32_t PutInto(uint32_t word) const { return (word & ~known) | (bits & known); }

  uint32_t bits = 0;
  uint32_t known = 0;
  bool is_narrow = false;  // So that it may be in either half.
  bool is_half = false;
};

std::vector<BytePlace> WrongBytesOf(const sass::Execution& execution, Buffers expected) {
  std::vector<Bytes> actual;
  std::vector<Bytes> open;
  for (const Cells& cells : execution.outputs) {
    actual.push_back(BitsOf(cells));
    std::ranges::transform(cells, open.emplace_back(cells.size()).begin(), &Cell::open);
  }
  return WrongBytes(WithOpenBits(std::move(expected), open), actual);
}

// Past the last argument for an output that is no buffer.
size_t ArgumentOf(const ir::Launch& launch, size_t output) {
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    if (launch.arguments[i].has_buffer() && output-- == 0) return i;
  }
  return SIZE_MAX / 2;
}

class Blamer {
 public:
  Blamer(const sass::Replay& replay, const Buffers& expected, const std::vector<int>& lines,
         const LineValues& values)
      : replay_(replay), expected_(expected), lines_(lines), values_(values) {}

  std::optional<Blame> Run() {
    const sass::Execution execution = replay_.Run();
    if (execution.status.ok()) {
      wrong_ = WrongBytesOf(execution, expected_);
      if (wrong_.empty()) return std::nullopt;
    }
    recording_ = !wrong_.empty()
                     ? replay_.Record(ArgumentOf(replay_.launch, wrong_[0].buffer), wrong_[0].byte)
                     : replay_.Record(replay_.launch.arguments.size(), SIZE_MAX);
    const std::vector<sass::Record>& records = recording_.records;
    if (records.empty()) return std::nullopt;
    std::optional<Blame> blame = FirstWrongValue();
    if (!blame && recording_.store) {
      blamed_ = recording_.store->record;
      blame = {records[blamed_], recording_.store->lane, "stores the wrong value in " + ByteText()};
    }
    if (!blame && absl::IsFailedPrecondition(execution.status)) {
      blamed_ = records.size() - 1;
      blame = {records.back(), sass::FirstLane(records.back().active), "faults"};
    }
    if (std::optional<Blame> predicate = WrongPredicate(blame)) blame = std::move(predicate);
    if (!blame && !wrong_.empty() && !execution.outputs[wrong_[0].buffer][wrong_[0].byte].stored) {
      blamed_ = records.size() - 1;
      blame = {records.back(), sass::FirstLane(records.back().active),
               Cat("ends the launch, and nothing has stored ", ByteText())};
    }
    if (blame) blame->writers = WritersOfOperands(*blame);
    return blame;
  }

 private:
  std::vector<Word> WordsOf(const sass::Record& record, int lane) const {
    std::vector<Word> words;
    const auto found = values_.find({lines_[record.place], record.first_thread + lane});
    if (found == values_.end()) return words;
    for (const auto& [bits, open, width, outcomes] : found->second) {
      const uint64_t known = LowMask(width) & ~open;
      for (int at = 0; at < width && at < 64 && width > 1; at += 32)
        words.push_back({static_cast<uint32_t>(bits >> at), static_cast<uint32_t>(known >> at),
                         width <= 16, width > 32});
    }
    return words;
  }

  // The lanes in which it is nothing that its line gives.
  sass::LaneMask StrangeLanes(const sass::Record& record, const sass::Contents& written) const {
    if (written.is_predicate) return 0;
    return record.active & sass::LanesWhere([&](int lane) {
             const std::vector<Word> words = WordsOf(record, lane);
             const auto is_it = [&](const Word& word) { return word.Is(written.words[lane]); };
             // Of one wide value, it may be meant as the half that it is not.
             return words.size() == 2 && words[0].is_half
                        ? !std::ranges::all_of(words, is_it)
                        : !words.empty() && std::ranges::none_of(words, is_it);
           });
  }

  // The value for one of the instruction's results, in its `run`th run.
  uint32_t Mended(const sass::Record& record, size_t write, int lane, int mend, int run) const {
    const std::vector<Word> words = WordsOf(record, lane);
    const size_t stride = std::max<size_t>(record.writes.size(), words[0].is_half ? 2 : 1);
    return words[(mend + write + (run * stride)) % words.size()].PutInto(
        record.writes[write].words[lane]);
  }

  bool Mends(size_t place, const std::function<void(sass::Record&, int)>& change) {
    if (steps_ > kMostStepsOfTries) return false;
    const sass::Execution execution = replay_.With(place, change);
    steps_ += execution.trace.steps;
    if (!execution.status.ok()) return false;
    const std::vector<BytePlace> wrong = WrongBytesOf(execution, expected_);
    return wrong_.empty() ? wrong.empty()
                          : std::ranges::includes(std::span(wrong_).subspan(1), wrong);
  }

  // That of the thread which stored the wrong byte, if it is one of `lanes`.
  int LaneToShow(const sass::Record& record, sass::LaneMask lanes) const {
    const std::optional<sass::Recording::Store>& store = recording_.store;
    const bool has_it = store && sass::HasLane(lanes, store->lane) &&
                        recording_.records[store->record].first_thread == record.first_thread;
    return has_it ? store->lane : sass::FirstLane(lanes);
  }

  std::optional<Blame> TryMending(const sass::Record& record, size_t write, int run) {
    for (int mend = 0; mend < kMostMends; ++mend) {
      const auto change = [&](sass::Record& now, int runs) {
        const size_t last = now.writes.size() - 1;
        for (const int lane : sass::LanesOf{StrangeLanes(now, now.writes[last])})
          now.writes[last].words[lane] = Mended(now, last, lane, mend, runs);
      };
      if (!Mends(record.place, change)) continue;
      const int lane = LaneToShow(record, StrangeLanes(record, record.writes[write]));
      // Of a pair, only the lower word may be wrong.
      while (write > 0 &&
             Mended(record, write, lane, mend, run) == record.writes[write].words[lane])
        --write;
      return Blame{record, lane,
                   absl::StrFormat("writes %s, where the PTX gives 0x%08x",
                                   ContentsText(record.writes[write], lane),
                                   Mended(record, write, lane, mend, run))};
    }
    return std::nullopt;
  }

  // A line may take several instructions. Only what another line reads has to be its value.
  bool LeavesItsLine(size_t writer, const std::string& name) const {
    const sass::Record& written = recording_.records[writer];
    for (const sass::Record& later : std::span(recording_.records).subspan(writer + 1)) {
      if (later.first_thread != written.first_thread || (later.active & written.active) == 0)
        continue;
      if (std::ranges::count(later.reads, name, &sass::Contents::name) > 0 &&
          lines_[later.place] != lines_[written.place])
        return true;
      if (std::ranges::count(later.writes, name, &sass::Contents::name) > 0) break;
    }
    return false;
  }

  // The last instruction of the first line that can be mended.
  std::optional<Blame> FirstWrongValue() {
    std::optional<Blame> blame;
    std::set<size_t> tried;
    std::map<std::pair<size_t, int64_t>, int> runs;
    for (size_t i = 0; i < recording_.records.size(); ++i) {
      const sass::Record& record = recording_.records[i];
      const int run = runs[{record.place, record.first_thread}]++;
      if (tried.contains(record.place) ||
          (blame && lines_[record.place] != lines_[blame->record.place]))
        continue;
      // Of a pair, the upper word says more.
      for (size_t write = record.writes.size(); write-- > 0;) {
        if (StrangeLanes(record, record.writes[write]) == 0) continue;
        tried.insert(record.place);
        if (!LeavesItsLine(i, record.writes[write].name)) continue;
        if (std::optional<Blame> found = TryMending(record, write, run)) {
          blame = std::move(found);
          blamed_ = i;
        }
        break;
      }
    }
    return blame;
  }

  // ptxas often computes the opposite of a predicate. Only between two comparisons is it plain
  // whether it does: then just one of them holds for equal operands.
  bool MayBeWrong(const sass::Record& record, const sass::Contents& predicate, int lane) const {
    const auto found = values_.find({lines_[record.place], record.first_thread + lane});
    if (found == values_.end()) return false;
    const uint8_t outcomes = replay_.program.code[record.place]->outcomes;
    return std::ranges::any_of(found->second, [&](const LineValue& value) {
      const bool is_opposite = ((outcomes ^ value.outcomes) & ir::kEqual) != 0;
      return value.width == 1 && (outcomes == 0 || value.outcomes == 0 ||
                                  (predicate.words[lane] != value.bits) != is_opposite);
    });
  }

  // One that leads to the instruction blamed so far, if the opposite mends the result.
  std::optional<Blame> WrongPredicate(const std::optional<Blame>& blame) {
    std::set<size_t> tried;
    const auto before =
        std::span(recording_.records).first(blame ? blamed_ : recording_.records.size());
    std::set<std::string> read;
    for (const sass::Contents& contents :
         blame ? blame->record.reads : std::vector<sass::Contents>{}) {
      if (contents.is_predicate) read.insert(contents.name);
    }
    for (auto record = before.rbegin(); record != before.rend(); ++record) {
      if (blame && record->first_thread != blame->record.first_thread) continue;
      const int lane = blame ? blame->lane : sass::FirstLane(record->active);
      for (const sass::Contents& written : record->writes) {
        if (!written.is_predicate || !sass::HasLane(record->active, lane) ||
            (blame && read.erase(written.name) == 0) || !MayBeWrong(*record, written, lane) ||
            !tried.insert(record->place).second)
          continue;
        const auto flip = [&](sass::Record& now, int /*runs*/) {
          sass::Contents& last = now.writes.back();
          if (last.name == written.name && now.first_thread == record->first_thread)
            last.words[lane] ^= 1;
        };
        if (!Mends(record->place, flip)) continue;
        blamed_ = &*record - before.data();
        return Blame{*record, lane,
                     Cat("writes ", ContentsText(written, lane),
                         ", and the result is right with the opposite")};
      }
    }
    return std::nullopt;
  }

  std::map<std::string, size_t> WritersOfOperands(const Blame& blame) const {
    std::map<std::string, size_t> writers;
    for (const sass::Record& record : std::span(recording_.records).first(blamed_)) {
      if (record.first_thread != blame.record.first_thread) continue;
      for (const sass::Contents& written : record.writes) {
        if (written.name.starts_with('U') || sass::HasLane(record.active, blame.lane))
          writers[written.name] = record.place;
      }
    }
    return writers;
  }

  std::string ByteText() const {
    return Cat("byte ", wrong_[0].byte, " of ", replay_.launch.OutputName(wrong_[0].buffer));
  }

  const sass::Replay& replay_;
  const Buffers& expected_;
  const std::vector<int>& lines_;
  const LineValues& values_;
  std::vector<BytePlace> wrong_;  // Empty if the launch faults or never ends.
  sass::Recording recording_;
  size_t blamed_ = 0;  // Among the records.
  int64_t steps_ = 0;
};

}  // namespace

bool GoesWrong(const sass::Replay& replay, const Buffers& expected) {
  const sass::Execution execution = replay.Run();
  return execution.status.ok() ? !WrongBytesOf(execution, expected).empty()
                               : !absl::IsUnimplemented(execution.status);
}

std::optional<Blame> BlameInstruction(const sass::Replay& replay, const Buffers& expected,
                                      const std::vector<int>& lines, const LineValues& values) {
  return Blamer(replay, expected, lines, values).Run();
}

std::string ContentsText(const sass::Contents& contents, int lane) {
  const uint32_t word = contents.words[lane];
  return contents.is_predicate ? Cat(contents.name, word != 0 ? " = true" : " = false")
                               : absl::StrFormat("%s = 0x%08x", contents.name, word);
}

}  // namespace warpsmith::oracles
