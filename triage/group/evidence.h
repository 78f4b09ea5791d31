// One fact that triage has established, as that a failure was reduced or attributed. A campaign
// only ever appends these, and its groups of failures are derived from them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "support/bits.h"
#include "support/text.h"
#include "triage/group/cause.h"

namespace warpsmith::triage {

struct Evidence {
  int64_t number = 0;   // The later it was recorded, the higher.
  std::string id = {};  // Records with one id are always in one group.
  // The verdict, signature, levels, toolchains and so on of this case alone. Null if it was not
  // studied, as for an attribution.
  std::shared_ptr<const Cause> cause = {};
  int64_t hits = 1;
  std::string audit_of = {};   // The failure was attributed to this before, which loses that hit.
  std::string former_id = {};  // Another id that is to lead to its group.

  // Grouping does not go by the rest.
  std::optional<int64_t> milliseconds = {};  // That its reduction took.
  std::string reduced = {};                  // The case as .ws text, if it is kept.
  int64_t copy_of = 0;                       // If a merge brought it: the original's fingerprint.
  std::string source = {};                   // The path of the user's file that it came from,
  int64_t source_hash = 0;                   // and a hash of that file's text.
};

// The same for a record and its copies in other campaigns, and for no record that says otherwise.
inline int64_t FingerprintOf(const Evidence& record) {
  if (record.copy_of != 0) return record.copy_of;
  return static_cast<int64_t>(
      StableHash(Cat(record.id, "\n", record.cause ? PrintCause(*record.cause) : "", "\n",
                     record.hits, "\n", record.audit_of, "\n", record.former_id, "\n",
                     record.milliseconds.value_or(-1), "\n", record.reduced, record.source)));
}

}  // namespace warpsmith::triage
