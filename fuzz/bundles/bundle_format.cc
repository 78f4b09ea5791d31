#include "fuzz/bundles/bundle_format.h"

#include "absl/strings/str_format.h"
#include "ir/ws/ws_format.h"
#include "support/json.h"
#include "support/output_file.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

constexpr const char* kSettingsFile = "bundle.json";
constexpr size_t kDigestDigits = 16;

Json Binary(const std::string& bytes) { return Json::binary({bytes.begin(), bytes.end()}); }
std::string FromBinary(const Json& binary) {
  return {binary.get_binary().begin(), binary.get_binary().end()};
}

// A cubin that was damaged on its way could fault the GPU, and would be filed as a bug.
std::string DigestOf(std::string_view content) {
  return absl::StrFormat("%016x", StableHash(content));
}

// Less its digest. Nothing if that does not match.
std::optional<std::string_view> IntactContent(std::string_view whole) {
  const std::string_view content =
      whole.substr(0, whole.size() - std::min(whole.size(), kDigestDigits));
  return whole.ends_with(DigestOf(content)) ? std::optional(content) : std::nullopt;
}

absl::StatusOr<BundledBatch> BatchOf(const Json& json) {
  BundledBatch batch{json.at("number"), json.at("toolchain"), json.at("totals")};
  for (const Json& one : json.at("failures")) {
    ASSIGN_OR_RETURN(ir::Case test, routes::ParseCase(one.at("case").get<std::string>()));
    ASSIGN_OR_RETURN(const oracles::VerdictClass named,
                     oracles::VerdictClass::Parse(one.at("verdict").get<std::string>()));
    oracles::Verdict verdict = named.verdict();
    verdict.detail = FromBinary(one.at("detail"));
    verdict.ptx = FromBinary(one.at("ptx"));
    batch.failures.push_back({std::move(test), std::move(verdict)});
  }
  for (const Json& one : json.at("modules")) {
    BuiltModule module{.has_failed = one.at("has_failed"),
                       .ptx = FromBinary(one.at("ptx")),
                       .cubin = FromBinary(one.at("cubin")),
                       .baseline_cubin = FromBinary(one.at("baseline_cubin"))};
    for (const Json& text : one.at("cases")) {
      ASSIGN_OR_RETURN(module.cases.emplace_back(), routes::ParseCase(text.get<std::string>()));
    }
    if (module.cases.empty() || module.cases.size() != module.has_failed.size())
      return BadInput("a module is incomplete");
    batch.modules.push_back(std::move(module));
  }
  return batch;
}

}  // namespace

absl::Status WriteBundleSettings(const Path& bundle, const triage::Settings& settings) {
  if (Exists(bundle / kSettingsFile)) return InTheWay(bundle / kSettingsFile);
  RETURN_IF_ERROR(MakeFolders(bundle));
  return ReplaceFile(bundle / kSettingsFile,
                     Dump({{"format_version", kBundleVersion}, {"settings", settings}}) + "\n");
}

absl::StatusOr<triage::Settings> ReadBundleSettings(const Path& bundle) {
  if (!IsFile(bundle / kSettingsFile))
    return absl::NotFoundError(Cat(bundle.string(), " is no bundle: it has no ", kSettingsFile));
  ASSIGN_OR_RETURN(const std::string text, ReadFile(bundle / kSettingsFile));
  try {
    const Json json = Json::parse(text);
    if (json.at("format_version") > kBundleVersion)
      return BadInput("a later release wrote ", bundle.string(), "; this one reads up to version ",
                      kBundleVersion);
    return json.at("settings").get<triage::Settings>();
  } catch (const Json::exception& error) {
    return BadInput((bundle / kSettingsFile).string(), " is damaged: ", error.what());
  }
}

Path BatchFile(const Path& bundle, int64_t number) {
  return bundle / absl::StrFormat("batch-%08d.cbor", number);
}

std::vector<Path> BatchFiles(const Path& bundle) {
  std::vector<Path> files = EntriesOf(bundle, "batch-");
  std::erase_if(files, [](const Path& file) { return file.extension() != ".cbor"; });
  return files;
}

absl::Status CheckBatchFiles(const Path& bundle, int64_t count) {
  for (int64_t number = 0; number < count; ++number) {
    const Path file = BatchFile(bundle, number);
    if (!Exists(file)) continue;
    if (!IsFile(file)) return InTheWay(file);
    ASSIGN_OR_RETURN(const std::string whole, ReadFile(file));
    if (!whole.empty() && !IntactContent(whole)) return InTheWay(file);
  }
  return absl::OkStatus();
}

absl::Status WriteBatch(const Path& bundle, const BundledBatch& batch) {
  Json json = {{"number", batch.number},
               {"toolchain", batch.toolchain},
               {"totals", batch.totals},
               {"failures", Json::array()},
               {"modules", Json::array()}};
  for (const auto& [test, verdict, toolchain, traits] : batch.failures) {
    json["failures"].push_back({{"case", PrintCase(test)},
                                {"verdict", verdict.name()},
                                {"detail", Binary(verdict.detail)},
                                {"ptx", Binary(verdict.ptx)}});
  }
  for (const BuiltModule& module : batch.modules) {
    Json& one =
        json["modules"].emplace_back(Json{{"has_failed", module.has_failed},
                                          {"ptx", Binary(module.ptx)},
                                          {"cubin", Binary(module.cubin)},
                                          {"baseline_cubin", Binary(module.baseline_cubin)}});
    for (const ir::Case& test : module.cases) one["cases"].push_back(PrintCase(test));
  }
  std::string content;
  Json::to_cbor(json, content);
  return ReplaceFile(BatchFile(bundle, batch.number), content + DigestOf(content));
}

absl::StatusOr<BundledBatch> ReadBatch(const Path& file) {
  ASSIGN_OR_RETURN(const std::string whole, ReadFile(file));
  const std::optional<std::string_view> content = IntactContent(whole);
  if (!content) return BadInput(file.string(), " is damaged; copy it again");
  try {
    absl::StatusOr<BundledBatch> batch = BatchOf(Json::from_cbor(*content));
    RETURN_IF_ERROR(WithContext(batch.status(), file.string()));
    return batch;
  } catch (const Json::exception& error) {
    return BadInput(file.string(), " is damaged: ", error.what());
  }
}

}  // namespace warpsmith::fuzz
