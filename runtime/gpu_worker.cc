#include "runtime/gpu_worker.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <memory>

#include "absl/time/clock.h"
#include "ir/status_macros.h"
#include "ir/text.h"
#include "runtime/arena.h"
#include "runtime/cuda_driver.h"
#include "runtime/executor_protocol.h"
#include "runtime/files.h"

namespace warpsmith {
namespace {

// A CUDA handle that is released when this goes.
using Owned = std::unique_ptr<void, std::function<void(void*)>>;

struct alignas(64) TensorMap {
  std::array<uint8_t, kTensorMapBytes> opaque;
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

class Executor {
 public:
  absl::StatusOr<Greeting> Start(int ordinal) {
    RETURN_IF_ERROR(WithContext(cuda_.library.status(), "no usable CUDA driver"));
    RETURN_IF_ERROR(WithContext(cuda_.Check(cuda_.init(0)), "the CUDA driver does not start"));
    int device = 0;
    CudaDriver::Handle context = nullptr;
    RETURN_IF_ERROR(cuda_.Check(cuda_.get_device(&device, ordinal)));
    RETURN_IF_ERROR(cuda_.Check(cuda_.retain_context(&context, device)));
    context_ = Owned(context, [this, device](void*) { cuda_.release_context(device); });
    RETURN_IF_ERROR(cuda_.Check(cuda_.set_context(context)));
    const auto attribute = [&](int which) {
      int value = 0;
      cuda_.device_attribute(&value, which, device);
      return value;
    };
    const int capability =
        (10 * attribute(CudaDriver::kCapabilityMajor)) + attribute(CudaDriver::kCapabilityMinor);
    if (capability < 80)
      return absl::UnavailableError(
          Cat("the GPU is sm_", capability, ", and Warpsmith needs sm_80 or later"));
    multiprocessors_ = attribute(CudaDriver::kMultiprocessorCount);
    ASSIGN_OR_RETURN(poison_module_, Load(kPoisonKernel));
    RETURN_IF_ERROR(cuda_.Check(cuda_.get_function(&poison_, poison_module_.get(), "poison")));
    std::array<char, 256> name{};
    int version = 0;
    cuda_.device_name(name.data(), name.size() - 1, device);
    cuda_.driver_version(&version);
    Greeting greeting{"", {name.data(), capability, Cat(version / 1000, ".", version % 1000 / 10)}};
    cuda_.device_count(&greeting.visible);
    return greeting;
  }

  absl::StatusOr<Reply> Serve(const Request& request) {
    ASSIGN_OR_RETURN(Owned module, Load(request.cubin.c_str()));
    Arena arena(request.launches);
    Bytes& bytes = arena.bytes();
    RETURN_IF_ERROR(Reserve(bytes.size()));
    RETURN_IF_ERROR(cuda_.Check(cuda_.copy_to_device(memory_address_, bytes.data(), bytes.size())));
    Reply reply;
    for (size_t i = 0; i < request.launches.size(); ++i) {
      if (i > 0 && request.launches[i].fresh_module) {
        ASSIGN_OR_RETURN(module, Load(request.cubin.c_str()));
      }
      const absl::Status started = StartLaunch(module.get(), request.launches[i], arena, i);
      RunResult result = Await(absl::Milliseconds(request.timeout_ms));
      if (result.outcome != RunResult::kOk) {
        // Unloading would wait for a kernel that hangs. The process is about to end anyway.
        doomed_module_ = std::move(module);
        return Reply{"", static_cast<int>(i), {std::move(result)}};
      }
      reply.results.push_back({started.ok() ? RunResult::kOk : RunResult::kRefused,
                               std::string(started.message()),
                               {}});
    }
    RETURN_IF_ERROR(cuda_.Check(cuda_.copy_to_host(bytes.data(), memory_address_, bytes.size())));
    for (size_t i = 0; i < reply.results.size(); ++i) {
      if (reply.results[i].outcome != RunResult::kOk) continue;
      reply.results[i] = arena.Collect(i);
      CudaDriver::Handle function = nullptr;
      cuda_.get_function(&function, module.get(), request.launches[i].kernel.c_str());
      cuda_.function_attribute(&reply.results[i].local_bytes, CudaDriver::kLocalBytes, function);
    }
    return reply;
  }

 private:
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
    RETURN_IF_ERROR(cuda_.Check(cuda_.allocate(&memory_address_, memory_size_)));
    memory_ = Owned(this, [this](void*) { cuda_.free(memory_address_); });
    return absl::OkStatus();
  }

  absl::Status Encode(const TensorShape& shape, CudaDriver::Address address, TensorMap& map) const {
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

  absl::Status StoreInModule(CudaDriver::Handle module, const std::string& symbol,
                             const TensorMap& map) const {
    CudaDriver::Address address = 0;
    size_t size = 0;
    if (cuda_.get_global(&address, &size, module, symbol.c_str()) != 0 || size < sizeof map)
      return BadInput("the module has no variable ", Quoted(symbol), " of 128 bytes");
    return cuda_.Check(cuda_.copy_to_device(address, &map, sizeof map));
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
  absl::StatusOr<Bytes> Place(CudaDriver::Handle module, const Argument& argument,
                              const Arena& arena, size_t launch, size_t position) const {
    if (!argument.has_buffer()) return argument.bytes;
    CudaDriver::Address address = memory_address_ + arena.OffsetOf(launch, position);
    TensorMap map{};
    if (argument.has_map()) RETURN_IF_ERROR(Encode(argument.tensor, address, map));
    if (argument.kind == Argument::kTensorMap) return Bytes(map.opaque.begin(), map.opaque.end());
    if (argument.kind == Argument::kModuleMap)
      RETURN_IF_ERROR(StoreInModule(module, argument.symbol, map));
    if (argument.kind == Argument::kGlobalMap) {
      address = memory_address_ + arena.MapOffsetOf(launch, position);
      RETURN_IF_ERROR(cuda_.Check(cuda_.copy_to_device(address, &map, sizeof map)));
    }
    return LittleEndianBytes(address, 8);
  }

  absl::Status StartLaunch(CudaDriver::Handle module, const Launch& launch, const Arena& arena,
                           size_t number) const {
    CudaDriver::Handle function = nullptr;
    RETURN_IF_ERROR(cuda_.Check(cuda_.get_function(&function, module, launch.kernel.c_str())));
    RETURN_IF_ERROR(PrepareSharedMemory(function, launch.shared_bytes));
    std::vector<Bytes> passed;
    for (size_t i = 0; i < launch.arguments.size(); ++i) {
      ASSIGN_OR_RETURN(passed.emplace_back(), Place(module, launch.arguments[i], arena, number, i));
    }
    std::vector<Bytes> values;
    for (const Field& field : FieldsOf(launch)) {
      values.resize(field.parameter + 1);
      // With room for the padding at a struct's end.
      values.back().resize(field.offset + field.size + kTensorMapBytes);
      std::ranges::copy(passed[field.argument], values.back().begin() + field.offset);
    }
    std::vector<void*> parameters;
    parameters.reserve(values.size());
    for (Bytes& value : values) parameters.push_back(value.data());
    CudaDriver::LaunchAttribute cluster{CudaDriver::kClusterDimension,
                                        {launch.cluster[0], launch.cluster[1], launch.cluster[2]}};
    const CudaDriver::LaunchConfig config{
        launch.grid, launch.block, launch.shared_bytes,
        nullptr,     &cluster,     Volume(launch.cluster) > 1 ? 1U : 0U};
    return cuda_.Check(cuda_.launch(&config, function, parameters.data(), nullptr));
  }

  // The watchdog.
  RunResult Await(absl::Duration timeout) const {
    const absl::Time start = absl::Now();
    while (true) {
      // The clock is read first, so that time spent off the CPU is never held against a kernel.
      const absl::Duration waited = absl::Now() - start;
      const int state = cuda_.query_stream(nullptr);
      if (state == 0) return {};
      if (state != CudaDriver::kNotReady)
        return {RunResult::kFault, std::string(cuda_.Check(state).message()), {}};
      if (waited > timeout) return {RunResult::kTimeout, "the kernel ran past its time limit", {}};
      if (waited > absl::Milliseconds(2)) absl::SleepFor(absl::Microseconds(200));
    }
  }

  CudaDriver cuda_;
  Owned context_;
  Owned poison_module_;
  Owned doomed_module_;
  Owned memory_;
  CudaDriver::Handle poison_ = nullptr;
  CudaDriver::Address memory_address_ = 0;
  size_t memory_size_ = 0;
  uint32_t multiprocessors_ = 0;
};

}  // namespace

int RunGpuWorker(int ordinal) {
  // What a kernel prints must not get among the replies.
  const FileDescriptor replies(dup(STDOUT_FILENO));
  const FileDescriptor nowhere(open("/dev/null", O_WRONLY));
  if (nowhere.get() >= 0) dup2(nowhere.get(), STDOUT_FILENO);
  Executor executor;
  const absl::StatusOr<Greeting> started = executor.Start(ordinal);
  const Greeting greeting = started.value_or(Greeting{std::string(started.status().message())});
  if (!Send(replies.get(), greeting).ok() || !started.ok()) return 1;
  while (true) {
    const absl::StatusOr<Request> request =
        Receive<Request>(STDIN_FILENO, absl::InfiniteDuration());
    if (!request.ok()) return 0;
    absl::StatusOr<Reply> served = executor.Serve(*request);
    Reply reply =
        served.ok() ? *std::move(served) : Reply{.error = std::string(served.status().message())};
    const bool fatal = reply.fatal_launch >= 0;
    // Only the end of the process stops a kernel, and destructors would wait for it.
    if (!Send(replies.get(), std::move(reply)).ok() || fatal) _exit(1);
  }
}

}  // namespace warpsmith
