#include "fuzz/guidance/guide.h"

#include "ir/ws/ws_format.h"
#include "support/random.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/evidence/probe.h"
#include "triage/regression/entry.h"

namespace warpsmith::fuzz {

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
    ASSIGN_OR_RETURN(
        Process process,
        Process::Start({.command = {worker_, "guide-worker", mirror_->scratch(),
                                    std::filesystem::absolute(corpus_), Cat(seed + 1)}}));
    process_ = std::make_unique<Process>(std::move(process));
  }
  if (Send(process_->socket(), request).ok()) {
    absl::StatusOr<runtime::GuideMessage> reply =
        runtime::Receive<runtime::GuideMessage>(process_->socket(), absl::Minutes(5));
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
