// A kernel under test, with the right answer for each of its launches.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "ir/program/program.h"
#include "oracles/ptx_emulator/emulator.h"

namespace warpsmith {

struct Subject {
  // What each route compiles; empty if the kernel cannot take that route.
  std::string cuda;
  std::string ptx;
  std::vector<Launch> launches;
  std::vector<Buffers> expected;
  // If the kernel meets a known bug of CUDA's headers: its source with the workaround, and why. On
  // the cute route, its plainest spelling.
  std::string worked_around = {};
  std::string_view citation = {};
  // Why the emulator could not follow it, if so. `expected` is then partly or wholly what an
  // unoptimised build gave, or there are no launches.
  absl::Status doubt = {};
  bool seen_to_be_safe = true;  // False if the emulator could not even follow it to its end.
  // Where there is a doubt, false also if builds may rightly differ in what they fuse.
  bool builds_must_agree = true;

  std::string cute = {};  // Only for a case of that route.

  // The rest is only for a user's own kernel.
  // Why a front end may rightly give something else than `expected`: by the number of a launch
  // that C++ may leave undefined, and by that of an output that may hold padding.
  std::map<size_t, std::string> maybe_undefined = {};
  std::map<size_t, std::string> maybe_padding = {};
  std::set<size_t> declared = {};  // The outputs whose right value the user gave.
  std::string stores_unset = {};   // Where it first stores a value that was never written.

  std::string& Source(Route route) {
    return route == Route::kPtx ? ptx : route == Route::kCuda ? cuda : cute;
  }
  const std::string& Source(Route route) const {
    return route == Route::kPtx ? ptx : route == Route::kCuda ? cuda : cute;
  }
};

// Errors are the emulator's.
absl::StatusOr<std::vector<Buffers>> ExpectedResults(const std::string& ptx,
                                                     std::span<const Launch> launches,
                                                     const DecodeOptions& options = {});
absl::StatusOr<std::vector<Buffers>> ExpectedResults(const Case& test);
absl::StatusOr<Subject> MakeSubject(const Case& test);

// A kernel that only copies a word. A toolchain that fails on it is broken.
absl::StatusOr<Case> TrivialCase();

// CuTe DSL takes no longer for kernels one by one, so its modules hold only one.
inline size_t MostInModule(const Build& build, size_t wanted) {
  return build.route == Route::kCute ? 1 : wanted;
}
std::string EmitModule(std::span<const Program* const> programs, const Build& build);

}  // namespace warpsmith
