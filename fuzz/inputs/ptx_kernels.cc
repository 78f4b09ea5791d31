#include "fuzz/inputs/ptx_kernels.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "fuzz/inputs/ptx_splitter.h"
#include "fuzz/inputs/triton_cache.h"
#include "runtime/cubin/fatbin.h"
#include "runtime/cubin/image.h"
#include "runtime/toolchain/search.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

absl::Status VisitModule(const std::string& text, const ptx::Module& module,
                         const KernelFilter& filter,
                         const std::shared_ptr<const std::string>& cubin,
                         const VisitKernel& visit) {
  const PtxSplitter splitter(text, module);
  for (const ptx::Function* kernel : module.KernelsNamed(filter.name))
    RETURN_IF_ERROR(visit({kernel->name, module.target, splitter.TextFor(kernel->name), cubin}));
  return absl::OkStatus();
}

// Why that PTX may be other code than the cubin. Empty if it is its reference.
std::string MismatchOf(const std::string& cubin, const std::string& target,
                       const ptx::Module* module) {
  if (runtime::IsRelocatable(cubin)) return "it has yet to be linked; check the linked binary";
  if (module == nullptr) return Cat("the binary has no PTX of the same compile for ", target);
  const int source = runtime::VirtualTargetOf(cubin);
  if (source != 0 && Cat(source) != NumberAfter(target, "sm_"))
    return Cat("it was made from PTX for sm_", source, ", and not from that for ", target);
  return "";
}

class FatbinReader {
 public:
  FatbinReader(const runtime::Fatbin& fatbin, const KernelFilter& filter, const VisitKernel& visit)
      : fatbin_(fatbin), filter_(filter), visit_(visit) {}

  absl::Status Run() {
    const auto is_asked = [&](const std::string& target) {
      return std::ranges::count(filter_.targets, target) > 0;
    };
    const auto target_of = [](const Path& ptx) {
      return ptx.stem().extension().string().erase(0, 1);
    };
    // PTX also builds for a later target, so with none that was asked for, all of it is of use.
    const bool takes_all_ptx = std::ranges::none_of(fatbin_.ptx, is_asked, target_of);
    for (const Path& ptx : fatbin_.ptx) {
      if (takes_all_ptx || is_asked(target_of(ptx))) RETURN_IF_ERROR(VisitPtx(ptx, target_of(ptx)));
    }
    for (const runtime::Fatbin::Cubin& cubin : fatbin_.cubins) {
      if ((filter_.targets.empty() || is_asked(cubin.target)) && !paired_.contains(cubin.file))
        RETURN_IF_ERROR(VisitCubin(cubin, nullptr).status());
    }
    return absl::OkStatus();
  }

 private:
  absl::Status VisitPtx(const Path& file, const std::string& target) {
    ASSIGN_OR_RETURN(const std::string text, ReadFile(file));
    const absl::StatusOr<ptx::Module> module = ptx::ReadModule(text);
    if (!module.ok())
      return visit_({.name = "",
                     .target = target,
                     .obstacle = Cat("in its PTX, ", module.status().message())});
    std::shared_ptr<const std::string> shipped;
    const auto cubin =
        std::ranges::find(fatbin_.cubins, module->target, &runtime::Fatbin::Cubin::target);
    if (cubin != fatbin_.cubins.end() && paired_.insert(cubin->file).second) {
      ASSIGN_OR_RETURN(shipped, VisitCubin(*cubin, &*module));
    }
    return VisitModule(text, *module, filter_, shipped, visit_);
  }

  // Visits its kernels that `module` is no reference for. Gives it if that is one for the others.
  absl::StatusOr<std::shared_ptr<const std::string>> VisitCubin(const runtime::Fatbin::Cubin& cubin,
                                                                const ptx::Module* module) {
    ASSIGN_OR_RETURN(std::string bytes, ReadFile(cubin.file));
    const absl::StatusOr<runtime::CubinImage> image = runtime::ReadImage(bytes);
    if (!image.ok()) {
      RETURN_IF_ERROR(visit_(
          {.name = "", .target = cubin.target, .obstacle = std::string(image.status().message())}));
      return nullptr;
    }
    const std::string mismatch = MismatchOf(bytes, cubin.target, module);
    for (const runtime::CubinImage::Kernel& kernel : image->kernels) {
      const std::string name(kernel.name);
      if (!ptx::HasPart(name, filter_.name) || (mismatch.empty() && module->Find(name) != nullptr))
        continue;
      RETURN_IF_ERROR(
          visit_({.name = name,
                  .target = cubin.target,
                  .obstacle = Cat("its machine code has no reference, as ",
                                  mismatch.empty() ? "the PTX lacks this kernel" : mismatch)}));
    }
    return mismatch.empty() ? std::make_shared<const std::string>(std::move(bytes)) : nullptr;
  }

  const runtime::Fatbin& fatbin_;
  const KernelFilter& filter_;
  const VisitKernel& visit_;
  std::set<Path> paired_;
};

}  // namespace

absl::StatusOr<std::string> ReadSource(const Path& path) {
  constexpr size_t kMaxSourceBytes = size_t{64} << 20;
  ASSIGN_OR_RETURN(const std::string content, ReadFile(path, kMaxSourceBytes));
  // PTX that was dumped from memory often still has its terminator.
  const std::string_view text =
      WithoutByteOrderMark(std::string_view(content).substr(0, content.find_last_not_of('\0') + 1));
  std::string clean;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\0')
      return BadInput("line ", std::ranges::count(clean, '\n') + 1,
                      ": this is a binary or UTF-16 file; save it as UTF-8 text");
    if (text.substr(i).starts_with("\xc2\xa0")) {
      clean += ' ';
      ++i;
    } else if (!text.substr(i).starts_with("\r\n")) {
      clean += text[i] == '\r' ? '\n' : text[i];
    }
  }
  if (absl::StripAsciiWhitespace(clean).empty()) return BadInput("line 1: the file is empty");
  return clean;
}

std::shared_ptr<const std::string> TritonCubinOf(const Path& ptx) {
  const Path file = Path(ptx).replace_extension(".cubin");
  if (!IsFile(file) || !ReadTritonFacts(ptx)) return nullptr;
  // PTX that was edited since is no longer what the cubin was made from. A copy is a little later.
  constexpr auto kSlack = std::chrono::seconds(2);
  std::error_code ignored;
  if (std::filesystem::last_write_time(ptx, ignored) >
      std::filesystem::last_write_time(file, ignored) + kSlack)
    return nullptr;
  absl::StatusOr<std::string> cubin = ReadFile(file);
  return cubin.ok() ? std::make_shared<const std::string>(*std::move(cubin)) : nullptr;
}

absl::Status ForEachPtxKernel(const Path& file, const KernelFilter& filter,
                              const VisitKernel& visit) {
  if (runtime::IsBinary(file)) {
    absl::StatusOr<Path> cuobjdump = Path();
    const auto find = [&] {
      if (cuobjdump.ok() && cuobjdump->empty())
        cuobjdump = runtime::FindCuobjdump(filter.toolchains);
      return cuobjdump;
    };
    return runtime::ForEachFatbin(file, find, [&](const runtime::Fatbin& fatbin) {
      return FatbinReader(fatbin, filter, visit).Run();
    });
  }
  ASSIGN_OR_RETURN(const std::string text, ReadSource(file));
  for (const std::string& one : IsListing(text) ? ModulesOfListing(text) : std::vector{text}) {
    ASSIGN_OR_RETURN(const ptx::Module module, ptx::ReadModule(one));
    RETURN_IF_ERROR(VisitModule(one, module, filter, TritonCubinOf(file), visit));
  }
  return absl::OkStatus();
}

}  // namespace warpsmith::fuzz
