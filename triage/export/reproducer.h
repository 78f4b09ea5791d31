// A failure as one CUDA file that needs only nvcc, checks itself, and exits 1 on the bug.
#pragma once

#include <optional>
#include <string>

#include "triage/evidence/good_build.h"

namespace warpsmith {

inline constexpr const char* kReproducerName = "repro.cu";

struct Reproduction {
  std::string title;
  Subject subject;
  Build bad;
  Verdict verdict;
  std::optional<GoodBuild> good = {};
  std::vector<std::string> user_options = {};  // For the front end of a user's .cu file.
  std::string from_cpp = {};                   // A kernel with no inline PTX that reaches the bug.
};

struct Reproducer {
  std::string source;
  // For a shell in its folder. Each leaves a program of its name, unless the compiler fails.
  std::string bad_command;
  std::string good_command;      // Empty if no build is known to be right.
  bool is_python = false;        // Then the commands also run it,
  std::string good_source = {};  // and the good build has a file of its own.

  std::string RunBad() const { return is_python ? bad_command : bad_command + " && ./bad"; }
  std::string RunGood() const { return is_python ? good_command : good_command + " && ./good"; }
};

Reproducer MakeReproducer(const Reproduction& failure);

}  // namespace warpsmith
