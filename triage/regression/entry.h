// An entry of a regression corpus: a kernel's own file, under a head of comments that say what is
// right and what is known to fail. docs/corpus.md describes it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "oracles/judge/verdict.h"
#include "support/files.h"

namespace warpsmith::triage {

// Where an entry is run, or where one of its results came from.
struct Venue {
  std::string target = {};
  bool is_own = true;           // It is the target of the entry's own build.
  bool is_interpreted = false;  // The machine code runs on the interpreter, and on no GPU.
};

// Toolchains, as in CorpusEntry's lists of these names.
struct Outcomes {
  std::vector<std::string> fails = {};
  std::vector<std::string> passes = {};

  bool operator==(const Outcomes&) const = default;
};

struct CorpusEntry {
  Path file;
  std::string title;
  std::string id = {};  // Of the finding that it came from.
  std::string build = {};
  oracles::VerdictClass verdict = {};  // Of the known failure. A pass if there is none.
  // Toolchains: a name, the start of a version as 13.0, or a range as 12.4..13.2. One that fails
  // in another way is followed by " as " and that verdict. These two are for its own target, and
  // what they say of machine code came from hardware.
  std::vector<std::string> fails = {};
  std::vector<std::string> passes = {};
  std::vector<std::string> messages = {};  // What a compiler that fails is known to say.
  std::vector<std::string> notes = {};
  std::vector<std::string> options = {};   // -D and -I, for a .cu file.
  std::vector<std::string> expected = {};  // For each buffer of each launch.
  std::string kernel = {};                 // The rest of the file.
  // By target: what a GPU or the compiler itself showed, and what only the interpreter did.
  std::map<std::string, Outcomes> on_targets = {};
  std::map<std::string, Outcomes> interpreted = {};

  // What triage names a finding by: as in the Cause of its kernel. Empty if it was not studied.
  std::string needs = {};
  std::vector<std::string> also_needs = {};  // The same, for other forms of the bug.
  std::string levels = {};
  std::vector<std::string> fault_sites = {};

  // Of an item of `fails`.
  oracles::VerdictClass VerdictOf(const std::string& item) const;
  Outcomes OutcomesAt(const Venue& venue) const;
  // In place of what it said of that toolchain at that venue.
  void Record(const std::string& toolchain, oracles::VerdictClass seen,
              const std::string& message = "", const Venue& venue = {});
};

// That of its `build` line, or else of its .ws case.
absl::StatusOr<ir::Arch> OwnTargetOf(const CorpusEntry& entry);

// An item of `fails` or `passes`, less any verdict.
std::string ToolchainOf(const std::string& item);

std::string PrintEntry(const CorpusEntry& entry);
// Rewrites the lines of its file that record results, and leaves every other byte as it is.
absl::Status SaveResults(const CorpusEntry& entry);
absl::StatusOr<CorpusEntry> ReadEntry(const Path& file);
// Of a folder and those in it, by name, or of one file. None is an error.
absl::StatusOr<std::vector<CorpusEntry>> ReadEntries(const Path& path);

// A file's name for it, less the extension.
std::string NameFor(const std::string& title);

}  // namespace warpsmith::triage
