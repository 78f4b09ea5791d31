// A kernel under test, with the right answer for each of its launches.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "ir/program/program.h"
#include "oracles/ptx_emulator/emulator.h"
#include "routes/routes.h"

namespace warpsmith::oracles {

struct Subject {
  // For a front end. It is empty on the ptx route.
  std::string source;
  std::string ptx;  // A generated kernel has its own, whatever its route. A user's C++ has none.
  std::vector<ir::Launch> launches;
  std::vector<Buffers> expected;
  std::optional<routes::Rewrite> rewrite = {};
  // Why the emulator could not follow it, if so. `expected` is then partly or wholly what an
  // unoptimised build gave, or there are no launches.
  absl::Status doubt = {};
  bool seen_to_be_safe = true;  // False if the emulator could not even follow it to its end.
  // Where there is a doubt, false also if builds may rightly differ in what they fuse.
  bool builds_must_agree = true;

  // The rest is only for a user's own kernel.
  // Why a front end may rightly give something else than `expected`: by the number of a launch
  // that C++ may leave undefined, and by that of an output that may hold padding.
  std::map<size_t, std::string> maybe_undefined = {};
  std::map<size_t, std::string> maybe_padding = {};
  std::set<size_t> declared = {};  // The outputs whose right value the user gave.
  // If its launches have samples: the decoded reference, and those that turn on the order of
  // threads or need a stack, which a GPU may do in ways that no sample has.
  std::shared_ptr<const Kernel> reference = {};
  std::set<size_t> beyond_samples = {};
  std::set<size_t> rounded_by_samples = {};  // Likewise those that round as the chip likes.
  std::string stores_unset = {};  // Where it first stores a value that was never written.

  std::string& Source(const ir::Build& build) { return build.has_front_end() ? source : ptx; }
  const std::string& Source(const ir::Build& build) const {
    return build.has_front_end() ? source : ptx;
  }
};

// Errors are the emulator's.
absl::StatusOr<std::vector<Buffers>> ExpectedResults(const std::string& ptx,
                                                     std::span<const ir::Launch> launches,
                                                     const DecodeOptions& options = {});
absl::StatusOr<std::vector<Buffers>> ExpectedResults(const ir::Case& test);
// Its kernel among its neighbours, as they stand in the module.
std::vector<const ir::Program*> ProgramsOf(const ir::Case& test);
absl::StatusOr<Subject> MakeSubject(const ir::Case& test);

// A kernel that only copies a word. A toolchain that fails on it is broken.
absl::StatusOr<ir::Case> TrivialCase();

}  // namespace warpsmith::oracles
