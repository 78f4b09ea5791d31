#include <iostream>

#include "fuzz/cli/flags/cli.h"
#include "fuzz/guidance/guide.h"
#include "runtime/workers.h"

int main(int argc, char** argv) {
  try {
    if (const std::optional<int> code = warpsmith::runtime::RunWorker(argc, argv)) return *code;
    if (argc > 1 && std::string_view(argv[1]) == "guide-worker")
      return warpsmith::fuzz::RunGuideWorker({argv + 2, argv + argc});
    return warpsmith::fuzz::Cli().Run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "warpsmith: " << error.what() << '\n';
    return warpsmith::fuzz::kExitBadUsage;
  }
}
