#include "support/memory_watch.h"

#include <sys/resource.h>

#include <algorithm>

#include "support/bits.h"
#include "support/text.h"

namespace warpsmith::inline support {
namespace {

// Four times the largest compile of a campaign.
constexpr rlim_t kRunawayMegabytes = 1024;
// More than the step by which malloc is told to grow a compiler's heap.
constexpr int kGrowthMegabytes = 100;

// Under a limit of the address space an allocation fails long before that much is resident, and not
// every compiler checks for it.
int RunawayMegabytes() {
  rlim_t megabytes = kRunawayMegabytes;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0)
      megabytes = std::min(megabytes, (limit.rlim_cur >> 20) / 4);
  }
  return static_cast<int>(megabytes);
}

}  // namespace

MemoryWatch::MemoryWatch(int limit_megabytes, Path counters)
    : limit_megabytes_(limit_megabytes), counters_(std::move(counters)), oom_kills_(OomKills()) {}

uint64_t MemoryWatch::OomKills() const {
  constexpr std::string_view kName = "\noom_kill ";
  const std::string text = ReadFile(counters_).value_or("");
  const size_t name = text.find(kName);
  if (name == std::string::npos) return 0;
  const size_t first = name + kName.size();
  return ParseUnsigned(text.substr(first, text.find('\n', first) - first)).value_or(0);
}

bool MemoryWatch::Look(int megabytes) {
  peaks_.push_back(std::max(peaks_.back(), megabytes));
  return limit_megabytes_ > 0 && megabytes > limit_megabytes_;
}

MemoryUse MemoryWatch::Use() const {
  const int peak = peaks_.back();
  return {.peak_megabytes = peak,
          .passed_limit = limit_megabytes_ > 0 && peak > limit_megabytes_,
          .ran_away = peak > RunawayMegabytes(),
          .was_growing = peak - peaks_[peaks_.size() / 2] > kGrowthMegabytes,
          .oom_killer_ran = OomKills() > oom_kills_};
}

}  // namespace warpsmith::inline support
