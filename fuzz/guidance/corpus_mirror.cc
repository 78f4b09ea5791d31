#include "fuzz/guidance/corpus_mirror.h"

#include <set>

#include "support/bits.h"
#include "support/output_file.h"
#include "support/status_macros.h"

namespace warpsmith::fuzz {

absl::Status CorpusMirror::UpdateNowAndThen() {
  constexpr size_t kUnitsForACall = 256;
  return ++calls_ * kUnitsForACall < hashes_.size() ? absl::OkStatus() : Update();
}

absl::Status CorpusMirror::Update() {
  calls_ = 0;
  std::set<std::string> present;
  for (const Path& file : EntriesOf(scratch())) {
    const std::string& name = *present.insert(file.filename()).first;
    if (hashes_.contains(name)) continue;
    ASSIGN_OR_RETURN(const std::string unit, ReadFile(file));
    const bool is_free = !Exists(corpus_ / name);
    if (is_free) RETURN_IF_ERROR(ReplaceFile(corpus_ / name, unit));
    hashes_[name] = is_free ? StableHash(unit) : 0;
    // libFuzzer has it in memory, and from now on only its name matters here.
    RETURN_IF_ERROR(WriteFile(file, ""));
  }
  std::erase_if(hashes_, [&](const auto& unit) {
    if (present.contains(unit.first)) return false;
    const Path file = corpus_ / unit.first;
    std::error_code ignored;
    if (IsFile(file) && !std::filesystem::is_symlink(file, ignored) &&
        StableHash(ReadFile(file).value_or("")) == unit.second)
      std::filesystem::remove(file, ignored);
    return true;
  });
  return absl::OkStatus();
}

}  // namespace warpsmith::fuzz
