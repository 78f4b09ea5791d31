// libFuzzer tests one unit at a time, and a campaign thousands at once. So the mutator hands the
// parent that it is given to the campaign, and gives back a mutant that the campaign has finished
// with. Testing that is then only setting the counters of its signals.

#include <fcntl.h>
#include <unistd.h>

#include <array>

#include "fuzz/guidance/guide.h"
#include "fuzz/guidance/unit.h"
#include "fuzz/libfuzzer/libfuzzer.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

class Exchange {
 public:
  size_t Swap(std::string_view parent, std::string_view donor, uint8_t* out, size_t most) {
    while (request_.units.empty() && request_.wanted == 0) Turn();
    if (request_.wanted > 0) {
      --request_.wanted;
      reply_.units.emplace_back(parent);
      reply_.units.emplace_back(donor);
    }
    if (request_.units.empty()) return PutUnit("", out, most);
    const size_t size = PutUnit(request_.units.back(), out, most);
    request_.units.pop_back();
    return size;
  }

 private:
  void Turn() {
    if (std::exchange(was_asked_, true) && !Send(STDIN_FILENO, std::exchange(reply_, {})).ok())
      _exit(0);
    auto next = runtime::Receive<runtime::GuideMessage>(STDIN_FILENO, absl::InfiniteDuration());
    if (!next.ok()) _exit(0);
    request_ = *std::move(next);
  }

  runtime::GuideMessage request_;
  runtime::GuideMessage reply_;
  bool was_asked_ = false;
};

// libFuzzer's callbacks take no context, so these two are global, in a process that does nothing
// else.
WARPSMITH_EXTRA_COUNTERS std::array<uint8_t, kCounters> guide_counters;
Exchange& TheExchange() {
  static Exchange exchange;
  return exchange;
}

}  // namespace

int RunGuideWorker(const std::vector<std::string>& arguments) {
  if (arguments.size() != 3) return 2;
  const FileDescriptor nowhere(open("/dev/null", O_WRONLY));
  if (nowhere.get() < 0) return 2;
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere.get(), stream);
  std::vector<std::string> words = {"guide-worker", arguments[0], arguments[1]};
  Extend(words, {"-seed=" + arguments[2], Cat("-max_len=", kMostUnitBytes)});
  // The entropic schedule would credit a mutant to the wrong parent.
  Extend(words, {"-entropic=0", "-mutate_depth=1", "-shrink=1", "-len_control=0", "-reload=0"});
  // The campaign sees to limits, output and signals.
  Extend(words, {"-timeout=0", "-rss_limit_mb=0", "-verbosity=0"});
  for (const char* name : {"int", "term", "segv", "abrt", "xfsz"})
    words.push_back(Cat("-handle_", name, "=0"));
  return RunLibFuzzer(words, [](const uint8_t* data, size_t size) {
    SetCounters(SignalsOfUnit(TextOf(data, size)), guide_counters);
    return 0;
  });
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most,
                                          unsigned /*seed*/) {
  return TheExchange().Swap(TextOf(data, size), "", data, most);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* first, size_t first_size,
                                            const uint8_t* second, size_t second_size, uint8_t* out,
                                            size_t most, unsigned /*seed*/) {
  return TheExchange().Swap(TextOf(first, first_size), TextOf(second, second_size), out, most);
}

}  // namespace warpsmith::fuzz
