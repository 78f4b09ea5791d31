#include "fuzz/guidance/guide.h"

#include <set>

#include "support/output_file.h"
#include "support/random.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/evidence/probe.h"
#include "triage/regression/entry.h"

namespace warpsmith::fuzz {

absl::Status CorpusMirror::UpdateNowAndThen() {
  constexpr size_t kUnitsForACall = 256;
  return ++calls_ * kUnitsForACall < hashes_.size() ? absl::OkStatus() : Update();
}

absl::Status CorpusMirror::Update() {
  calls_ = 0;
  std::set<std::string> present;
  for (const Path& file : EntriesOf(scratch())) {
    const std::string& name = *present.insert(file.filename()).first;
    if (hashes_.contains(name)) continue;
    ASSIGN_OR_RETURN(const std::string unit, ReadFile(file));
    const bool is_free = !Exists(corpus_ / name);
    if (is_free) RETURN_IF_ERROR(ReplaceFile(corpus_ / name, unit));
    hashes_[name] = is_free ? StableHash(unit) : 0;
    // libFuzzer has it in memory, and from now on only its name matters here.
    RETURN_IF_ERROR(WriteFile(file, ""));
  }
  std::erase_if(hashes_, [&](const auto& unit) {
    if (present.contains(unit.first)) return false;
    const Path file = corpus_ / unit.first;
    std::error_code ignored;
    if (IsFile(file) && !IsLink(file) && StableHash(ReadFile(file).value_or("")) == unit.second)
      std::filesystem::remove(file, ignored);
    return true;
  });
  return absl::OkStatus();
}

Guide::Guide(Path worker, Path corpus, uint64_t seed, std::vector<std::string> seeds)
    : worker_(std::move(worker)), corpus_(std::move(corpus)), seed_(seed) {
  if (EntriesOf(corpus_).empty()) seeds_ = std::move(seeds);
}

absl::StatusOr<runtime::GuideMessage> Guide::Ask(const runtime::GuideMessage& request) {
  if (!process_) {
    RETURN_IF_ERROR(MakeFolders(corpus_));
    ASSIGN_OR_RETURN(TemporaryFolder scratch, TemporaryFolder::Make());
    mirror_ = std::make_unique<CorpusMirror>(std::move(scratch), corpus_);
    // A resumed campaign must not draw the same picks again.
    const uint64_t seed = DeriveSeed(seed_, EntriesOf(corpus_).size()) % INT32_MAX;
    const std::vector<std::string> command = {worker_, "guide-worker", mirror_->scratch(),
                                              std::filesystem::absolute(corpus_), Cat(seed + 1)};
    ASSIGN_OR_RETURN(Process process, Process::Start({.command = command}));
    process_ = std::make_unique<Process>(std::move(process));
  }
  if (Send(process_->socket(), request).ok()) {
    auto reply = runtime::Receive<runtime::GuideMessage>(process_->socket(), absl::Minutes(5));
    if (reply.ok()) return reply;
  }
  process_.reset();
  return absl::UnavailableError("the worker that runs libFuzzer died");
}

absl::StatusOr<std::vector<Pick>> Guide::Picks(int count) {
  const std::lock_guard lock(mutex_);
  std::vector<Pick> picks;
  for (; count > 0 && !seeds_.empty(); --count, seeds_.pop_back())
    picks.push_back({std::move(seeds_.back())});
  ASSIGN_OR_RETURN(runtime::GuideMessage reply, Ask({.wanted = count}));
  for (size_t i = 0; i + 1 < reply.units.size(); i += 2)
    picks.push_back({std::move(reply.units[i]), std::move(reply.units[i + 1])});
  return picks;
}

absl::Status Guide::Report(std::vector<std::string> units) {
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(Ask({std::move(units)}).status());
  return mirror_->UpdateNowAndThen();
}

absl::StatusOr<std::vector<std::string>> ReadSeeds(const Path& corpus) {
  ASSIGN_OR_RETURN(const std::vector<triage::CorpusEntry> entries, triage::ReadEntries(corpus));
  std::vector<std::string> seeds;
  for (const triage::CorpusEntry& entry : entries) {
    if (entry.file.extension() != ".ws" || triage::IsCostlyToRepeat(entry.verdict.verdict()))
      continue;
    RETURN_IF_ERROR(WithContext(routes::ParseKernel(entry.kernel).status(), entry.file.string()));
    seeds.push_back(entry.kernel);
  }
  return seeds;
}

}  // namespace warpsmith::fuzz
