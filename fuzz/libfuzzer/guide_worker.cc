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
    std::string unit = "\n";
    if (!request_.units.empty()) {
      if (request_.units.back().size() <= most) unit = std::move(request_.units.back());
      request_.units.pop_back();
    }
    return unit.copy(reinterpret_cast<char*>(out), most);
  }

 private:
  void Turn() {
    if (std::exchange(was_asked_, true) && !Send(STDIN_FILENO, std::exchange(reply_, {})).ok())
      _exit(0);
    absl::StatusOr<runtime::GuideMessage> next =
        runtime::Receive<runtime::GuideMessage>(STDIN_FILENO, absl::InfiniteDuration());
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
  // The entropic schedule would credit a mutant to the wrong parent.
  std::vector<std::string> words = {"guide-worker",
                                    arguments[0],
                                    arguments[1],
                                    "-seed=" + arguments[2],
                                    Cat("-max_len=", kMostUnitBytes),
                                    "-entropic=0",
                                    "-mutate_depth=1",
                                    "-shrink=1",
                                    "-len_control=0",
                                    "-reload=0",
                                    "-timeout=0",
                                    "-rss_limit_mb=0",
                                    "-verbosity=0",
                                    "-handle_int=0",
                                    "-handle_term=0",
                                    "-handle_segv=0",
                                    "-handle_abrt=0",
                                    "-handle_xfsz=0"};
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  int argc = static_cast<int>(words.size());
  char** argv = pointers.data();
  return LLVMFuzzerRunDriver(&argc, &argv, [](const uint8_t* data, size_t size) {
    SetCounters(SignalsOfUnit(TextOf(data, size)), guide_counters);
    return 0;
  });
}

}  // namespace warpsmith::fuzz

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned /*seed*/) {
  return warpsmith::fuzz::TheExchange().Swap(warpsmith::fuzz::TextOf(data, size), "", data, most);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t* first, size_t first_size, const uint8_t* second,
                                 size_t second_size, uint8_t* out, size_t most, unsigned /*seed*/) {
  return warpsmith::fuzz::TheExchange().Swap(warpsmith::fuzz::TextOf(first, first_size),
                                             warpsmith::fuzz::TextOf(second, second_size), out,
                                             most);
}
