#include "oracles/judge/reference.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "ir/ops/op_table.h"
#include "oracles/judge/compare.h"
#include "oracles/ptx_emulator/samples.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::oracles {
namespace {

// Builds may differ in a NaN's bits, and nothing says where the floats are.
void OpenNans(Cells& cells, const std::vector<bool>& borrowed, const std::string& ptx) {
  const Bytes bytes = BitsOf(cells);
  for (const ir::Type type : {ir::Type::kF16, ir::Type::kBf16, ir::Type::kF32, ir::Type::kF64}) {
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

bool HasFloatProduct(const std::string& ptx) {
  return std::ranges::any_of(
      ir::ExpandBraces("{mul,fma}{,.rn}{,.ftz}.{f16,f32,f64,bf16}"),
      [&](const std::string& name) { return ptx.find(name) != std::string::npos; });
}

absl::Status CompareBuilds(const Testbed& testbed, const ir::Build& build, const std::string& ptx,
                           Subject& subject, const Background& background) {
  DecodeOptions options = LeewayOfFile(build);
  options.unknown = DecodeOptions::kGivesOpenBits;
  absl::StatusOr<std::vector<Buffers>> partial = ExpectedResults(ptx, subject.launches, options);
  if (!partial.ok() && !IsBeyondEmulator(partial.status())) return partial.status();
  if (!partial.ok() && background.guessed) {  // Nothing shows that these launches end.
    subject.launches.clear();
    return absl::OkStatus();
  }
  options.unknown = DecodeOptions::kGivesZero;
  const absl::StatusOr<std::vector<Buffers>> by_the_isa =
      ExpectedResults(ptx, subject.launches, options);
  subject.seen_to_be_safe = partial.ok();
  // Whether a product of bits that the emulator lacks is exact, nothing says.
  const bool may_fuse = build.Allows(ir::BuildOption::kFmad) && HasFloatProduct(ptx);
  subject.builds_must_agree = partial.ok() && !may_fuse;

  const ir::Build plain = build.At(build.has_front_end() ? ir::Level::kDebug : ir::Level::kO0);
  ASSIGN_OR_RETURN(const Observation seen,
                   testbed.Observe(subject.Source(plain), plain, subject.launches));
  const auto ran = [](const runtime::RunResult& result) {
    return result.outcome == runtime::RunResult::kOk;
  };
  std::vector<runtime::RunResult> again;
  if (!seen.results.empty() && std::ranges::all_of(seen.results, ran)) {
    ASSIGN_OR_RETURN(again, RunAgain(seen, subject.launches));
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

absl::Status EmulateLaunches(const ir::Build& build, const std::string& ptx,
                             const Background& background, Subject& subject) {
  DecodeOptions options = LeewayOfFile(build);
  options.is_cpp = background.types != nullptr;
  options.local_objects = background.local_objects;
  ptx::Module read;
  if (background.module == nullptr) {
    ASSIGN_OR_RETURN(read, ptx::ReadModule(ptx));
  }
  ASSIGN_OR_RETURN(Kernel kernel,
                   DecodeKernel(background.module != nullptr ? *background.module : read,
                                subject.launches[0].kernel, options));
  subject.reference = std::make_shared<const Kernel>(std::move(kernel));
  std::vector<size_t> dropped;
  absl::Status first_error;
  for (size_t i = 0; i < subject.launches.size(); ++i) {
    Rehearsal rehearsal{kMostSteps};
    absl::StatusOr<Buffers> outputs =
        EmulateReference(*subject.reference, subject.launches[i], rehearsal);
    first_error.Update(outputs.status());
    if (!outputs.ok()) {
      // The first sample has been seen to be safe, but for what this build leaves open.
      const bool is_unsteady = absl::StrContains(outputs.status().message(), "leaves open") ||
                               absl::StrContains(outputs.status().message(), "a race") ||
                               !rehearsal.reach.empty();
      if (!background.guessed || !is_unsteady) return outputs.status();
      dropped.push_back(i);
      continue;
    }
    if (rehearsal.chose_order || rehearsal.stack_bytes > 0)
      subject.beyond_samples.insert(subject.expected.size());
    if (rehearsal.chose_values) subject.rounded_by_samples.insert(subject.expected.size());
    if (!rehearsal.maybe_undefined.empty())
      subject.maybe_undefined[subject.expected.size()] = rehearsal.maybe_undefined;
    if (rehearsal.stores_unwritten_at != 0 && subject.stores_unset.empty())
      subject.stores_unset =
          Cat("line ", rehearsal.stores_unwritten_at, ": a value that was never written is stored");
    subject.expected.push_back(*std::move(outputs));
  }
  if (subject.expected.empty()) return first_error;
  for (size_t left = dropped.size(); left > 0; --left)
    subject.launches.erase(subject.launches.begin() + static_cast<ptrdiff_t>(dropped[left - 1]));
  return absl::OkStatus();
}

// A compiler may copy the padding of a struct that it stores, or leave it, or fill it.
void OpenPadding(const Bytes& value_bits, Cells& cells) {
  for (size_t first = 0; first < cells.size(); first += value_bits.size()) {
    const auto element =
        std::span(cells).subspan(first, std::min(value_bits.size(), cells.size() - first));
    if (std::ranges::none_of(element, [](const Cell& cell) -> bool { return cell.stored; }))
      continue;
    for (size_t i = 0; i < element.size(); ++i) {
      Cell& cell = element[i];
      cell.open |= static_cast<uint8_t>(~value_bits[i]);
      cell.unwritten = cell.unwritten && (cell.open & value_bits[i]) != 0;
      cell.stored = cell.stored && value_bits[i] != 0;
    }
  }
}

void ApplyTypes(const SourceTypes& types, Subject& subject) {
  // Debug information need not have a type that only a cast names.
  const auto says = [&](const char* word) { return absl::StrContains(subject.source, word); };
  const bool may_cast = types.empty() || says("*)") || says("* )") || says("*>") || says("* >");
  const bool may_cast_to_bool = may_cast && says("bool");
  std::string padded = types.padded_type();
  if (padded.empty() && may_cast && (says("struct") || says("class"))) padded = "a struct";
  for (size_t i = 0; i < subject.launches.size(); ++i) {
    const std::vector<TypeLayout> layouts = types.OfOutputs(subject.launches[i]);
    for (size_t output = 0; output < layouts.size(); ++output) {
      if (layouts[output].has_padding())
        OpenPadding(layouts[output].value_bits, subject.expected[i][output]);
      if (layouts[output].value_bits.empty() && !padded.empty())
        subject.maybe_padding[output] = Cat(subject.launches[i].OutputName(output),
                                            " may be cast to ", padded, ", which may have padding");
    }
    size_t output = 0;
    for (const ir::Argument& argument : subject.launches[i].arguments) {
      if (!argument.has_buffer() || !layouts[output++].value_bits.empty() || !may_cast_to_bool)
        continue;
      if (std::ranges::any_of(argument.bytes, [](uint8_t byte) { return byte > 1; }))
        subject.maybe_undefined.try_emplace(
            i,
            Cat("buffer ", output - 1, " may be cast to bool, and has other bytes than 0 and 1"));
    }
    if (ir::Launch mended = subject.launches[i]; !types.MendBools(mended))
      subject.maybe_undefined[i] = "a bool among its arguments is neither 0 nor 1";
  }
}

// Bits that the ISA leaves open stay so, as the user's answer is only one of the right ones.
absl::Status ApplyDeclared(const Declared& declared, bool is_cpp, Subject& subject) {
  for (const auto& [output, bytes] : declared) {
    Buffers& expected = subject.expected[0];
    std::vector<Bytes> wanted(expected.size());
    wanted[output] = bytes;
    if (const std::vector<BytePlace> wrong = WrongBytes(expected, wanted);
        !wrong.empty() && !is_cpp && subject.doubt.ok())
      return absl::FailedPreconditionError(
          Cat("the PTX itself means something else than --expect says, which is the \"got\" of ",
              Describe(subject.launches[0], expected, wanted, wrong[0])));
    for (size_t i = 0; i < bytes.size(); ++i) {
      Cell& cell = expected[output][i];
      const bool is_known = (cell.unwritten && is_cpp) || !subject.doubt.ok();
      cell = {bytes[i], is_known ? uint8_t{0} : cell.open, 0, false,
              cell.stored || cell.bits != bytes[i]};
    }
    subject.declared.insert(output);
    subject.maybe_padding.erase(output);
    subject.maybe_undefined.clear();
  }
  return absl::OkStatus();
}

}  // namespace

DecodeOptions LeewayOfFile(const ir::Build& build) {
  const bool cuda = build.has_front_end();
  DecodeOptions options{.may_flush = cuda && build.Allows(ir::BuildOption::kFtz)};
  if (build.Allows(ir::BuildOption::kFmad))
    options.fusing = cuda ? DecodeOptions::kAllFusing : DecodeOptions::kUnnamed;
  return options;
}

absl::StatusOr<bool> TakeMoreSamples(Subject& subject, size_t number,
                                     const std::vector<Bytes>& actual) {
  ir::Launch& launch = subject.launches[number];
  if (!subject.reference || launch.samples == 0 || launch.samples >= kMostSamples) return false;
  Sampler sampler(*subject.reference, launch);
  Rehearsal rehearsal{kMostSteps};
  RETURN_IF_ERROR(sampler.First(rehearsal).status());
  if (!sampler.varies()) return false;
  Buffers& expected = subject.expected[number];
  do {
    RETURN_IF_ERROR(sampler.Add(launch.samples++, expected));
  } while (launch.samples < kMostSamples &&
           (actual.empty() || !WrongBytes(expected, actual).empty()));
  return true;
}

absl::Status SetReference(const Testbed& testbed, const ir::Build& build, const std::string& ptx,
                          Subject& subject, const Background& background) {
  subject.expected.clear();
  if (const absl::Status emulated = EmulateLaunches(build, ptx, background, subject);
      !emulated.ok()) {
    if (!IsBeyondEmulator(emulated)) return emulated;
    subject.doubt = emulated;
    subject.expected.clear();
    subject.maybe_undefined.clear();
    subject.reference.reset();
    for (ir::Launch& launch : subject.launches) launch.samples = 0;
    if (!testbed.Reaches(runtime::Executor::kHardware, build)) subject.launches.clear();
    if (!subject.launches.empty())
      RETURN_IF_ERROR(CompareBuilds(testbed, build, ptx, subject, background));
  }
  if (subject.launches.empty()) return absl::OkStatus();
  if (background.types != nullptr) ApplyTypes(*background.types, subject);
  if (background.declared == nullptr) return absl::OkStatus();
  return ApplyDeclared(*background.declared, background.types != nullptr, subject);
}

}  // namespace warpsmith::oracles
