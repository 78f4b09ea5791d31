#include "fuzz/check/stand_ins.h"

#include "absl/strings/str_join.h"
#include "fuzz/check/given_launch.h"
#include "ir/launch/launch_text.h"
#include "runtime/cubin/image.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

// All of a cubin that the interpreter reads. The rest names the compiler and its options.
std::string EssenceOfImage(const runtime::CubinImage& image) {
  std::string essence = Cat(image.arch);
  // Debug sections shift the numbers of the others.
  std::vector<size_t> numbers;
  numbers.reserve(image.sections.size());
  size_t used = 0;
  for (const runtime::CubinImage::Section& section : image.sections)
    numbers.push_back(section.kind == runtime::CubinImage::Section::kUnused ? 0 : ++used);
  for (const runtime::CubinImage::Section& section : image.sections) {
    if (section.kind == runtime::CubinImage::Section::kUnused) continue;
    Append(essence, "\n", section.kind, " ", section.size, " ", section.bank, " ",
           StableHash(section.bytes));
    for (const auto& [kind, at, symbol, addend] : section.relocations)
      Append(essence, " ", kind, " ", at, " ",
             symbol < image.symbols.size() ? image.symbols[symbol].name : "", " ", addend);
  }
  for (const auto& [name, section, at, size] : image.symbols) {
    if (section < numbers.size() && numbers[section] != 0)
      Append(essence, "\n", name, " ", numbers[section], " ", at, " ", size);
  }
  for (const runtime::CubinImage::Kernel& kernel : image.kernels) {
    Append(essence, "\n", kernel.name, " ", kernel.first_parameter, " ", kernel.registers, " ",
           kernel.stack_bytes, " ", absl::StrJoin(kernel.cluster.value_or(ir::Dim3{}), ","));
    for (const auto& [at, size] : kernel.parameters) Append(essence, " ", at, " ", size);
  }
  return essence;
}

}  // namespace

absl::StatusOr<std::vector<runtime::RunResult>> RememberingInterpreter::Run(
    const runtime::Job& job) {
  constexpr size_t kMostBytesOfAJob = 8 << 20;
  constexpr size_t kMostEntries = 8;
  const absl::StatusOr<runtime::CubinImage> image = runtime::ReadImage(job.cubin);
  size_t bytes = 0;
  for (const ir::Launch& launch : job.launches) bytes += BytesOf(launch);
  if (!image.ok() || bytes > kMostBytesOfAJob) return ExecutorWrapper::Run(job);
  std::string key = EssenceOfImage(*image);
  for (const ir::Launch& launch : job.launches)
    Append(key, "\n", launch.samples > 0, " ", StableHash(absl::StrJoin(LaunchFlags(launch), " ")));
  std::unique_lock lock(mutex_);
  if (entries_.size() >= kMostEntries && !entries_.contains(key)) entries_.clear();
  std::shared_ptr<Entry>& place = entries_[key];
  if (!place) place = std::make_shared<Entry>();
  const std::shared_ptr<Entry> entry = place;
  lock.unlock();
  std::call_once(entry->once, [&] { entry->results = ExecutorWrapper::Run(job); });
  return entry->results;
}

}  // namespace warpsmith::fuzz
