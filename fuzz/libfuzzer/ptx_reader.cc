// A libFuzzer target: whatever the PTX reader accepts is also traced, edited, decoded and briefly
// run.

#include <algorithm>

#include "oracles/launch_guess/signature.h"
#include "oracles/ptx_emulator/emulator.h"
#include "ptx/rewrite/edit.h"

namespace warpsmith::fuzz {
namespace {

// Past these, time and memory go to zeroing what the input only declares.
bool IsSmall(const oracles::Kernel& kernel) {
  const auto small = [](const ptx::Symbol& symbol) { return symbol.bytes < 1 << 16; };
  return std::ranges::all_of(kernel.regions, small) &&
         kernel.local_bytes + kernel.shared_bytes < 1 << 16 &&
         ir::Volume(ir::ToDim3(kernel.required_cluster)) <= 2;
}

void RunBriefly(const ptx::Module& module, const ptx::Function& function) {
  const absl::StatusOr<oracles::Kernel> kernel =
      oracles::DecodeKernel(module, function.name, {.unknown = oracles::DecodeOptions::kGivesZero});
  if (!kernel.ok() || !IsSmall(*kernel)) return;
  ir::Launch launch{.block = {2, 1, 1}, .shared_bytes = 256};
  for (size_t i = 0; i < kernel->parameter_count; ++i) {
    const int64_t bytes = kernel->regions[i].bytes;
    launch.arguments.push_back({bytes == 8 ? ir::Argument::kBuffer : ir::Argument::kValue,
                                Bytes(bytes == 8 ? 256 : bytes, 1)});
  }
  oracles::Rehearsal rehearsal{20'000};
  Emulate(*kernel, launch, oracles::Strictness::kOneExecution, &rehearsal).IgnoreError();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const auto ptx = ptx::PtxText::Read(std::string(data, size));
  if (!ptx.ok()) return 0;
  for (const ptx::Edit& edit :
       {ptx->Comments(), ptx->DebugDirectives(), ptx->DeadCode(), ptx->Unused(""),
        ptx->Cut(0, ptx->lines().size() / 2, ptx::PtxText::Orphans::kTakeASource)})
    ptx->With(edit);
  for (const ptx::Function& function : ptx->module().functions) {
    if (!function.is_kernel) continue;
    oracles::InferSignature(ptx->module(), function);
    RunBriefly(ptx->module(), function);
  }
  return 0;
}

}  // namespace warpsmith::fuzz
