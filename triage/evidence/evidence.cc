#include "triage/evidence/evidence.h"

#include "support/bits.h"
#include "support/text.h"

namespace warpsmith::triage {

int64_t FingerprintOf(const Evidence& record) {
  if (record.copy_of != 0) return record.copy_of;
  return static_cast<int64_t>(
      StableHash(Cat(record.id, "\n", record.cause ? PrintCause(*record.cause) : "", "\n",
                     record.hits, "\n", record.audit_of, "\n", record.former_id, "\n",
                     record.milliseconds.value_or(-1), "\n", record.reduced)));
}

}  // namespace warpsmith::triage
