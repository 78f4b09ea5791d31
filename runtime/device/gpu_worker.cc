// The GPU worker, which the warpsmith binary runs in a child process.

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <optional>

#include "absl/time/clock.h"
#include "runtime/cubin/cubin.h"
#include "runtime/device/arena.h"
#include "runtime/device/cuda_driver.h"
#include "runtime/device/protocol.h"
#include "support/files.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::runtime {
namespace {

using Owned = CudaDriver::Owned;

// A larger cluster has to be asked for.
constexpr uint64_t kPortableClusterBlocks = 8;

struct alignas(128) TensorMap {
  std::array<uint8_t, ir::kTensorMapBytes> opaque;
};

// Shared memory keeps its content between launches, where the right answer of one build could
// stand in for a missing store of the next.
constexpr uint32_t kPoisonedBytes = 48 * 1024;
constexpr const char* kPoisonKernel = R"(.version 7.0
.target sm_80
.address_size 64
.extern .shared .align 16 .b8 memory[];
.visible .entry poison() {
    .reg .pred %more;
    .reg .b32 %at, %end;
    mov.u32 %end, memory;
    mov.u32 %at, %tid.x;
    mad.lo.u32 %at, %at, 4, %end;
    add.u32 %end, %end, 49152;
FILL:
    st.volatile.shared.b32 [%at], 0xd3d3d3d3;
    add.u32 %at, %at, 1024;
    setp.lt.u32 %more, %at, %end;
    @%more bra FILL;
    ret;
})";

std::string ReleaseName(int release) { return Cat(release / 100, ".", release % 100); }

absl::Status NewerThanDriver(int toolkit, int driver) {
  return absl::UnavailableError(
      Cat("the toolchain is of CUDA ", ReleaseName(toolkit),
          ", which is newer than the driver, for CUDA ", ReleaseName(driver),
          "; update the driver, or run `warpsmith toolchain add ", ReleaseName(driver),
          "` and give --toolchain ", ReleaseName(driver)));
}

// Our callers tell only a broken machine from all other errors.
absl::Status ForCaller(const absl::Status& status) {
  return status.ok() || absl::IsAborted(status) ? status : absl::UnavailableError(status.message());
}

class GpuWorker {
 public:
  absl::StatusOr<Greeting> Start(int ordinal) {
    ASSIGN_OR_RETURN(const int device, cuda_.Start(ordinal));
    ASSIGN_OR_RETURN(const int major, cuda_.Attribute(CudaDriver::kCapabilityMajor, device));
    ASSIGN_OR_RETURN(const int minor, cuda_.Attribute(CudaDriver::kCapabilityMinor, device));
    const int capability = (10 * major) + minor;
    if (capability < 80)
      return absl::UnavailableError(
          Cat("the GPU is sm_", capability, ", and Warpsmith needs sm_80 or later"));
    ASSIGN_OR_RETURN(multiprocessors_, cuda_.Attribute(CudaDriver::kMultiprocessorCount, device));
    ASSIGN_OR_RETURN(const int limited, cuda_.Attribute(CudaDriver::kKernelTimeLimit, device));
    ASSIGN_OR_RETURN(const int mode, cuda_.Attribute(CudaDriver::kComputeMode, device));
    ASSIGN_OR_RETURN(context_, cuda_.OpenContext(device));
    ASSIGN_OR_RETURN(poison_module_, Load(kPoisonKernel));
    RETURN_IF_ERROR(cuda_.Check(cuda_.get_function(&poison_, poison_module_.get(), "poison")));
    std::array<char, 256> name{};
    int version = 0;
    int visible = 0;
    RETURN_IF_ERROR(cuda_.Check(cuda_.device_name(name.data(), name.size() - 1, device)));
    RETURN_IF_ERROR(cuda_.Check(cuda_.driver_version(&version)));
    RETURN_IF_ERROR(cuda_.Check(cuda_.device_count(&visible)));
    release_ = (version / 1000 * 100) + (version % 1000 / 10);
    return Greeting{.device = {name.data(), capability, ReleaseName(release_), limited != 0},
                    .visible = visible,
                    .is_exclusive = mode == CudaDriver::kExclusiveProcess};
  }

  // After an error or a fatal launch the process must end.
  Reply Serve(Request request) {
    // NVIDIA promises that a cubin runs on a driver of its own major release or a later one. What
    // it does on an earlier one would say nothing about the compiler.
    const int toolkit = ReleaseOfCubin(request.cubin);
    if (toolkit / 100 > release_ / 100) return {NewerThanDriver(toolkit, release_)};
    absl::StatusOr<Reply> reply = RunAll(request);
    if (reply.ok()) return *std::move(reply);
    // With lazy loading, any call that first needs the code may be the one that refuses it.
    if (absl::IsDataLoss(reply.status()) && toolkit > release_)
      return {
          WithContext(NewerThanDriver(toolkit, release_), std::string(reply.status().message()))};
    return {ForCaller(reply.status())};
  }

 private:
  absl::StatusOr<Reply> RunAll(Request& request) {
    ASSIGN_OR_RETURN(module_, Load(request.cubin.c_str()));
    Arena arena(request.launches);
    Bytes& bytes = arena.bytes();
    RETURN_IF_ERROR(Reserve(bytes.size()));
    for (size_t launch = 0; launch < request.launches.size(); ++launch) {
      for (size_t i = 0; i < request.launches[launch].arguments.size(); ++i) {
        ir::Argument& argument = request.launches[launch].arguments[i];
        if (!argument.has_buffer()) continue;
        const size_t offset = arena.OffsetOf(launch, i);
        std::ranges::copy(argument.Table(memory_address_ + offset), &bytes[offset]);
        argument.bytes = Bytes();  // It may be large, and the arena has it now.
      }
    }
    if (!bytes.empty())
      RETURN_IF_ERROR(
          cuda_.Check(cuda_.copy_to_device(memory_address_, bytes.data(), bytes.size())));
    Reply reply;
    for (size_t i = 0; i < request.launches.size(); ++i) {
      if (i > 0 && request.launches[i].fresh_module) {
        ASSIGN_OR_RETURN(module_, Load(request.cubin.c_str()));
      }
      const absl::StatusOr<int> local_bytes = StartLaunch(request.launches[i], arena, i);
      const absl::Status& started = local_bytes.status();
      if (absl::IsAborted(started)) return started;
      ASSIGN_OR_RETURN(std::optional<RunResult> fatal,
                       Await(absl::Milliseconds(request.timeout_ms)));
      if (fatal) return Reply{{}, static_cast<int>(i), {*std::move(fatal)}};
      if (!started.ok() && !absl::IsInvalidArgument(started)) return started;
      reply.results.push_back({started.ok() ? RunResult::kOk : RunResult::kRefused,
                               std::string(started.message()),
                               {},
                               local_bytes.value_or(0)});
      if (started.ok())
        RETURN_IF_ERROR(ReadOtherOutputs(request.launches[i], reply.results[i].buffers));
    }
    if (!bytes.empty())
      RETURN_IF_ERROR(cuda_.Check(cuda_.copy_to_host(bytes.data(), memory_address_, bytes.size())));
    module_.reset();
    for (size_t i = 0; i < reply.results.size(); ++i) {
      if (reply.results[i].outcome != RunResult::kOk) continue;
      RunResult others = std::exchange(reply.results[i], arena.Collect(i));
      reply.results[i].local_bytes = others.local_bytes;
      if (reply.results[i].outcome == RunResult::kOk)
        std::ranges::move(others.buffers, std::back_inserter(reply.results[i].buffers));
    }
    return reply;
  }

  // Those that are not in the arena: the module's variables and the printed text.
  absl::Status ReadOtherOutputs(const ir::Launch& launch, std::vector<Bytes>& outputs) const {
    for (const ir::ModuleVariable& variable : launch.variables) {
      ASSIGN_OR_RETURN(const auto place, FindVariable(variable.name));
      Bytes& bytes = outputs.emplace_back(place.second == variable.bytes ? variable.bytes : 0);
      if (!bytes.empty())
        RETURN_IF_ERROR(cuda_.Check(cuda_.copy_to_host(bytes.data(), place.first, bytes.size())));
    }
    if (launch.printed_bytes == 0) return absl::OkStatus();
    // The driver prints only when the host waits for it. The kernel has ended.
    RETURN_IF_ERROR(cuda_.Check(cuda_.synchronize_stream(nullptr)));
    if (std::fflush(stdout) != 0) return SystemError("keep what the kernel printed");
    ASSIGN_OR_RETURN(std::string text, ReadFile("/proc/self/fd/1"));
    outputs.push_back(launch.PrintedOutput(std::move(text)));
    return ftruncate(STDOUT_FILENO, 0) == 0 ? absl::OkStatus()
                                            : SystemError("clear what the kernel printed");
  }

  // Its address and its size, which is 0 if the module lacks it.
  absl::StatusOr<std::pair<CudaDriver::Address, size_t>> FindVariable(
      const std::string& name) const {
    std::pair<CudaDriver::Address, size_t> place;
    const absl::Status found =
        cuda_.Check(cuda_.get_global(&place.first, &place.second, module_.get(), name.c_str()));
    if (!absl::IsInvalidArgument(found)) RETURN_IF_ERROR(found);
    if (!found.ok()) place.second = 0;
    return place;
  }

  absl::StatusOr<Owned> Load(const void* image) {
    CudaDriver::Handle module = nullptr;
    RETURN_IF_ERROR(WithContext(cuda_.Check(cuda_.load_module(&module, image)),
                                "the driver cannot load the module"));
    return Owned(module, [this](void* handle) { cuda_.unload_module(handle); });
  }

  absl::Status Reserve(size_t size) {
    if (memory_ && size <= memory_size_) return absl::OkStatus();
    memory_.reset();
    memory_size_ = std::max(size, size_t{16} << 20);
    RETURN_IF_ERROR(WithContext(cuda_.Check(cuda_.allocate(&memory_address_, memory_size_)),
                                Cat("the buffers need ", memory_size_ >> 20, " MiB")));
    memory_ = Owned(this, [this](void*) { cuda_.free(memory_address_); });
    return absl::OkStatus();
  }

  absl::Status Encode(const ir::TensorShape& shape, CudaDriver::Address address,
                      TensorMap& map) const {
    const std::vector<uint64_t> extents(shape.extents.begin(), shape.extents.end());
    const std::vector<uint32_t> box(shape.box.begin(), shape.box.end());
    std::vector<uint32_t> steps(extents.size());
    std::vector<uint64_t> pitches(extents.size());
    for (int i = 0; i < shape.rank(); ++i) {
      steps[i] = shape.steps.empty() ? 1 : shape.steps[i];
      if (i > 0) pitches[i - 1] = shape.pitch(i);
    }
    const auto [type, interleave, swizzle, promotion] = DriverCodesOf(shape);
    const int result = shape.im2col()
                           ? cuda_.encode_im2col(&map, type, extents.size(), address,
                                                 extents.data(), pitches.data(), shape.lower.data(),
                                                 shape.upper.data(), box[0], box[1], steps.data(),
                                                 interleave, swizzle, promotion, shape.nan_fill)
                           : cuda_.encode_tiled(&map, type, extents.size(), address, extents.data(),
                                                pitches.data(), box.data(), steps.data(),
                                                interleave, swizzle, promotion, shape.nan_fill);
    return WithContext(cuda_.Check(result), "the driver refuses a tensor map");
  }

  absl::Status StoreInModule(const std::string& symbol, std::span<const uint8_t> bytes) const {
    ASSIGN_OR_RETURN(const auto place, FindVariable(symbol));
    if (place.second < bytes.size())
      return BadInput("the module has no variable ", Quoted(symbol), " of ", bytes.size(),
                      " bytes");
    return cuda_.Check(cuda_.copy_to_device(place.first, bytes.data(), bytes.size()));
  }

  absl::Status PrepareSharedMemory(CudaDriver::Handle function, uint32_t dynamic_bytes) const {
    int static_bytes = 0;
    RETURN_IF_ERROR(cuda_.Check(
        cuda_.function_attribute(&static_bytes, CudaDriver::kStaticSharedBytes, function)));
    if (static_bytes == 0 && dynamic_bytes == 0) return absl::OkStatus();
    RETURN_IF_ERROR(cuda_.Check(cuda_.set_function_attribute(
        function, CudaDriver::kMaxDynamicSharedBytes, static_cast<int>(dynamic_bytes))));
    const CudaDriver::LaunchConfig everywhere{
        {4 * multiprocessors_, 1, 1}, {256, 1, 1}, kPoisonedBytes, nullptr, nullptr, 0};
    return cuda_.Check(cuda_.launch(&everywhere, poison_, nullptr, nullptr));
  }

  // Puts an argument's map where it belongs, and gives what the kernel is passed for it.
  absl::StatusOr<Bytes> Place(const ir::Argument& argument, const Arena& arena, size_t launch,
                              size_t position) const {
    if (argument.kind == ir::Argument::kModuleData)
      RETURN_IF_ERROR(StoreInModule(argument.symbol, argument.bytes));
    if (!argument.has_buffer()) return argument.bytes;
    CudaDriver::Address address = memory_address_ + arena.OffsetOf(launch, position);
    TensorMap map{};
    if (argument.has_map()) RETURN_IF_ERROR(Encode(argument.tensor, address, map));
    if (argument.kind == ir::Argument::kTensorMap)
      return Bytes(map.opaque.begin(), map.opaque.end());
    if (argument.kind == ir::Argument::kModuleMap)
      RETURN_IF_ERROR(StoreInModule(argument.symbol, map.opaque));
    if (argument.kind == ir::Argument::kGlobalMap) {
      address = memory_address_ + arena.MapOffsetOf(launch, position);
      RETURN_IF_ERROR(cuda_.Check(cuda_.copy_to_device(address, &map, sizeof map)));
    }
    return LittleEndianBytes(address, 8);
  }

  // Gives the size of a thread's stack frame.
  absl::StatusOr<int> StartLaunch(const ir::Launch& launch, const Arena& arena,
                                  size_t number) const {
    CudaDriver::Handle function = nullptr;
    RETURN_IF_ERROR(
        cuda_.Check(cuda_.get_function(&function, module_.get(), launch.kernel.c_str())));
    int local_bytes = 0;
    RETURN_IF_ERROR(
        cuda_.Check(cuda_.function_attribute(&local_bytes, CudaDriver::kLocalBytes, function)));
    if (ir::Volume(launch.cluster) > kPortableClusterBlocks)
      RETURN_IF_ERROR(
          cuda_.Check(cuda_.set_function_attribute(function, CudaDriver::kNonPortableClusters, 1)));
    RETURN_IF_ERROR(PrepareSharedMemory(function, launch.shared_bytes));
    std::vector<Bytes> passed;
    for (size_t i = 0; i < launch.arguments.size(); ++i) {
      ASSIGN_OR_RETURN(passed.emplace_back(), Place(launch.arguments[i], arena, number, i));
    }
    std::vector<Bytes> values;
    for (const ir::Field& field : FieldsOf(launch)) {
      values.resize(field.parameter + 1);
      // With room for the padding at a struct's end.
      values.back().resize(field.offset + field.size + ir::kTensorMapBytes);
      std::ranges::copy(passed[field.argument], values.back().begin() + field.offset);
    }
    std::vector<void*> parameters;
    parameters.reserve(values.size());
    for (Bytes& value : values) parameters.push_back(value.data());
    CudaDriver::LaunchAttribute cluster{CudaDriver::kClusterDimension,
                                        {launch.cluster[0], launch.cluster[1], launch.cluster[2]}};
    const CudaDriver::LaunchConfig config{
        launch.grid, launch.block, launch.shared_bytes,
        nullptr,     &cluster,     ir::Volume(launch.cluster) > 1 ? 1U : 0U};
    RETURN_IF_ERROR(cuda_.Check(cuda_.launch(&config, function, parameters.data(), nullptr)));
    return local_bytes;
  }

  // Our watchdog. Gives the result of a launch after which the context is of no more use.
  absl::StatusOr<std::optional<RunResult>> Await(absl::Duration timeout) const {
    const absl::Time start = absl::Now();
    while (true) {
      // The clock is read first, so that time spent off the CPU is never held against a kernel.
      const absl::Duration waited = absl::Now() - start;
      const int state = cuda_.query_stream(nullptr);
      if (state == 0) return std::nullopt;
      if (state != kCudaNotReady) {
        const absl::Status error = cuda_.Check(state);
        // A kernel that a display's watchdog cut short might have ended in its time.
        if (!IsKernelFault(state) && state != kCudaLaunchTimeout) return error;
        return RunResult{IsKernelFault(state) ? RunResult::kFault : RunResult::kRefused,
                         std::string(error.message())};
      }
      if (waited > timeout)
        return RunResult{RunResult::kTimeout, "the kernel ran past its time limit"};
      if (waited > absl::Milliseconds(2)) absl::SleepFor(absl::Microseconds(200));
    }
  }

  CudaDriver cuda_;
  Owned context_;
  Owned poison_module_;
  Owned module_;  // It stays after a failure, as unloading would wait for a kernel that hangs.
  Owned memory_;
  CudaDriver::Handle poison_ = nullptr;
  CudaDriver::Address memory_address_ = 0;
  size_t memory_size_ = 0;
  uint32_t multiprocessors_ = 0;
  int release_ = 0;  // Of CUDA, that the driver is for: 1208 for 12.8.
};

}  // namespace

int RunGpuWorker(int ordinal) {
  // What a kernel prints goes to a file in memory, and not among the replies.
  const FileDescriptor replies(dup(STDOUT_FILENO));
  const FileDescriptor printed(memfd_create("printed", 0));
  if (dup2(printed.get(), STDOUT_FILENO) < 0 || fcntl(STDOUT_FILENO, F_SETFL, O_APPEND) != 0)
    return 1;
  // With these a launch that hangs or faults would never return, or its cubin would not be used.
  for (const char* name :
       {"CUDA_LAUNCH_BLOCKING", "CUDA_DEVICE_WAITS_ON_EXCEPTION",
        "CUDA_ENABLE_COREDUMP_ON_EXCEPTION", "CUDA_FORCE_PTX_JIT", "CUDA_FORCE_JIT"})
    unsetenv(name);
  GpuWorker worker;
  const absl::StatusOr<Greeting> started = worker.Start(ordinal);
  const Greeting greeting = started.value_or(Greeting{ForCaller(started.status())});
  if (!Send(replies.get(), greeting).ok() || !started.ok()) return 1;
  while (true) {
    absl::StatusOr<Request> request = Receive<Request>(STDIN_FILENO, absl::InfiniteDuration());
    if (!request.ok()) return 0;
    const Reply reply = worker.Serve(*std::move(request));
    // Only the end of the process stops a kernel, and destructors would wait for it.
    if (!Send(replies.get(), reply).ok() || !reply.error.ok() || reply.fatal_launch >= 0) _exit(1);
  }
}

}  // namespace warpsmith::runtime
