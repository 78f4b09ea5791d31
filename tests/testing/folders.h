// What a folder holds, to compare before and after, and campaigns that need no compiler.
#pragma once

#include <map>
#include <string>

#include "tests/testing/support.h"
#include "triage/store/bug_tracker.h"

namespace warpsmith {

// By path within the folder: a file's content, "folder", or where a link leads.
using Snapshot = std::map<Path, std::string>;
Snapshot SnapshotOf(const Path& folder);

// Makes the folders above it.
void PutFile(const Path& path, const std::string& content);

// Wrong code in a kernel that applies each of `ops` in turn.
triage::Failure WrongCodeIn(const std::vector<std::string>& ops);
// Of wrong code that needs one of `ops`. They stand as its fault sites, so that causes which share
// one are one bug.
triage::Cause CauseNeeding(const std::vector<std::string>& ops);
// That cause, with an example of `length` of the first op.
triage::Filing FilingOf(const std::vector<std::string>& ops, size_t length = 1);
// Files that. Gives its id if it is new.
std::string FileBug(triage::BugTracker& tracker, const std::vector<std::string>& ops,
                    size_t length = 1);
// What each group has gathered, its hits and its former ids.
using GroupFacts = std::vector<std::tuple<triage::Cause, int64_t, std::set<std::string>>>;
GroupFacts FactsOf(const triage::Grouping& grouping);
// Of the store's evidence, grouped from scratch.
GroupFacts FactsOf(triage::Store& store);
// Copies a file or folder that release 1.0.0 wrote.
void CopyFixture(const std::string& name, const Path& to);

}  // namespace warpsmith
