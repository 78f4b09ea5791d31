#include "oracles/foreign/reference.h"

#include <algorithm>

#include "ir/status_macros.h"

namespace warpsmith {
namespace {

// Builds may differ in a NaN's bits, and nothing says where the floats are.
void OpenNans(Cells& cells, const std::vector<bool>& borrowed, const std::string& ptx) {
  const Bytes bytes = BitsOf(cells);
  for (const Type type : {Type::kF16, Type::kBf16, Type::kF32, Type::kF64}) {
    const size_t size = SizeOf(type);
    if (ptx.find("." + std::string(Name(type))) == std::string::npos) continue;
    for (size_t at = 0; at + size <= bytes.size(); at += size) {
      if (!borrowed[at] ||
          !Format(type).IsNan(ReadLittleEndian(std::span(bytes).subspan(at, size))))
        continue;
      for (size_t i = at; i < at + size; ++i) cells[i].open = 0xff;
    }
  }
}

// `cells` has open what the unknown instructions reach, and `by_the_isa` what is open without them.
void Borrow(const Bytes& first, const Bytes& second, const Cells* by_the_isa,
            const std::string& ptx, Cells& cells) {
  std::vector<bool> borrowed(cells.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    const bool open_anyway = by_the_isa != nullptr && (*by_the_isa)[i].open != 0;
    borrowed[i] = cells[i].open != 0 && !open_anyway && first[i] == second[i];
    if (borrowed[i]) cells[i] = {first[i], 0, 0, false, cells[i].stored};
  }
  OpenNans(cells, borrowed, ptx);
}

absl::Status CompareBuilds(const Testbed& testbed, const Build& build, const std::string& ptx,
                           Subject& subject) {
  DecodeOptions options = LeewayOfFile(build);
  options.unknown = DecodeOptions::kGivesOpenBits;
  absl::StatusOr<std::vector<Buffers>> partial = ExpectedResults(ptx, subject.launches, options);
  if (!partial.ok() && !IsBeyondEmulator(partial.status())) return partial.status();
  options.unknown = DecodeOptions::kGivesZero;
  const absl::StatusOr<std::vector<Buffers>> by_the_isa =
      ExpectedResults(ptx, subject.launches, options);
  subject.seen_to_be_safe = partial.ok();

  const Build plain =
      build.At(build.route == Route::kCuda ? Level::kDebug : Level::kO0, build.route);
  ASSIGN_OR_RETURN(const Observation seen,
                   testbed.Observe(subject.Source(plain.route), plain, subject.launches));
  const auto ran = [](const RunResult& result) { return result.outcome == RunResult::kOk; };
  std::vector<RunResult> again;
  if (!seen.results.empty() && std::ranges::all_of(seen.results, ran)) {
    ASSIGN_OR_RETURN(again, testbed.Run(subject.Source(plain.route), seen, subject.launches));
  }
  if (again.empty() || !std::ranges::all_of(again, ran)) {
    subject.launches.clear();
    return absl::OkStatus();
  }
  subject.expected = std::move(partial).value_or(std::vector<Buffers>(again.size()));
  for (size_t launch = 0; launch < again.size(); ++launch) {
    Buffers& buffers = subject.expected[launch];
    buffers.resize(again[launch].buffers.size());
    for (size_t i = 0; i < buffers.size(); ++i) {
      buffers[i].resize(again[launch].buffers[i].size());
      Borrow(seen.results[launch].buffers[i], again[launch].buffers[i],
             by_the_isa.ok() ? &(*by_the_isa)[launch][i] : nullptr, ptx, buffers[i]);
    }
  }
  return absl::OkStatus();
}

}  // namespace

DecodeOptions LeewayOfFile(const Build& build) {
  const bool cuda = build.route == Route::kCuda;
  DecodeOptions options{.may_flush = cuda && build.Allows(BuildOption::kFtz)};
  if (build.Allows(BuildOption::kFmad))
    options.fusing = cuda ? DecodeOptions::kAllFusing : DecodeOptions::kUnnamed;
  return options;
}

absl::Status SetReference(const Testbed& testbed, const Build& build, const std::string& ptx,
                          Subject& subject) {
  absl::StatusOr<std::vector<Buffers>> expected =
      ExpectedResults(ptx, subject.launches, LeewayOfFile(build));
  if (expected.ok()) {
    subject.expected = *std::move(expected);
    return absl::OkStatus();
  }

  if (!IsBeyondEmulator(expected.status())) return expected.status();
  subject.doubt = expected.status();
  if (testbed.For(build).device != nullptr) return CompareBuilds(testbed, build, ptx, subject);
  subject.launches.clear();
  return absl::OkStatus();
}

}  // namespace warpsmith
