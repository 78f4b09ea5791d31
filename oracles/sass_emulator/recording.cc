#include "oracles/sass_emulator/recording.h"

#include <map>

#include "oracles/sass_emulator/execute/step.h"

namespace warpsmith::oracles::sass {
namespace {

constexpr int64_t kMostReplayedSteps = 200'000;
constexpr size_t kMostRecords = 50'000;  // Some 50 MB.

Record RecordOf(const Step& step) {
  const Machine& machine = step.cluster.machine;
  return {step.cluster.current,
          (int64_t{machine.cluster} * machine.threads) + step.warp.first_thread, step.active};
}

class Recorder : public Observer {
 public:
  Recorder(size_t region, size_t byte) : region_(region), byte_(byte) {}

  void Begins(const Step& step) override {
    if (recording.records.size() == kMostRecords) {
      recording.records.pop_back();
      if (recording.store && recording.store->record == recording.records.size())
        recording.store.reset();
    }
    recording.records.push_back(RecordOf(step));
    // Its guard was read before it began.
    if (step.in.guard.slot != kZeroSlot)
      Reads({NameOfSource(kFirstPredicateSource + step.in.guard.slot),
             InEachLane([&](int /*lane*/) { return step.in.guard.inverted ? 0 : 1; }), true});
  }
  void Reads(const Contents& read) override {
    std::vector<Contents>& reads = recording.records.back().reads;
    if (std::ranges::count(reads, read.name, &Contents::name) == 0) reads.push_back(read);
  }
  void Writes(const Step& /*step*/, Contents& written) override {
    recording.records.back().writes.push_back(written);
  }
  void Stores(const Step& step, int lane, std::span<const Cell> cells) override {
    const std::vector<Region>& regions = step.cluster.machine.regions;
    if (region_ >= regions.size() || byte_ >= regions[region_].cells.size()) return;
    const Cell* watched = &regions[region_].cells[byte_];
    if (std::ranges::any_of(cells, [&](const Cell& cell) { return &cell == watched; }))
      recording.store = {recording.records.size() - 1, lane};
  }

  Recording recording;

 private:
  size_t region_;
  size_t byte_;
};

class Changer : public Observer {
 public:
  Changer(size_t place, const std::function<void(Record&, int)>& change)
      : place_(place), change_(change) {}

  void Begins(const Step& step) override {
    record_ = RecordOf(step);
    if (record_.place == place_) ++runs_[record_.first_thread];
  }
  void Writes(const Step& /*step*/, Contents& written) override {
    if (record_.place != place_) return;
    record_.writes.push_back(written);
    change_(record_, runs_[record_.first_thread] - 1);
    written = record_.writes.back();
  }

 private:
  size_t place_;
  const std::function<void(Record&, int)>& change_;
  Record record_;
  std::map<int64_t, int> runs_;  // By warp.
};

}  // namespace

Execution Replay::Run(Observer* observer) const {
  Choices observed = choices;
  observed.observer = observer;
  return Execute(program, kernel, launch, observed, kMostReplayedSteps);
}

Recording Replay::Record(size_t argument, size_t byte) const {
  Recorder recorder(program.regions + argument, byte);
  Run(&recorder);
  return std::move(recorder.recording);
}

Execution Replay::With(size_t place, const std::function<void(sass::Record&, int)>& change) const {
  Changer changer(place, change);
  return Run(&changer);
}

}  // namespace warpsmith::oracles::sass
