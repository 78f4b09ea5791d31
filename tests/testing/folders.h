// What a folder holds, to compare before and after, and campaigns that need no compiler.
#pragma once

#include <map>
#include <string>

#include "tests/testing/support.h"
#include "triage/group/ledger.h"

namespace warpsmith {

// By path within the folder: a file's content, "folder", or where a link leads.
using Snapshot = std::map<Path, std::string>;
Snapshot SnapshotOf(const Path& folder);

// Makes the folders above it.
void PutFile(const Path& path, const std::string& content);

// Wrong code in a kernel that applies each of `ops` in turn.
Failure WrongCodeIn(const std::vector<std::string>& ops);
// Files a bug that needs one of `ops`, with an example of `length` of the first. Gives its id if it
// is new.
std::string FileBug(Ledger& ledger, const std::vector<std::string>& ops, size_t length = 1);
// Leaves the folder as version 4 of the format has it, with no backups and no manifests.
void MakeVersion4(const Path& campaign);

}  // namespace warpsmith
