// A library loaded at run time, so that one binary runs with any toolkit, or with none.
#pragma once

#include <dlfcn.h>

#include <memory>
#include <string>

#include "absl/status/status.h"

namespace warpsmith::inline support {

class SharedLibrary {
 public:
  // CUDA's libraries start threads that outlive a dlclose, so their code stays mapped.
  explicit SharedLibrary(const std::string& path)
      : handle_(dlopen(path.c_str(), RTLD_NOW | RTLD_NODELETE), dlclose) {
    if (!handle_) status_ = absl::NotFoundError(dlerror());
  }

  // A missing library or function shows in status(), and gives null.
  template <typename Signature>
  Signature* Function(const char* name) {
    void* address = handle_ ? dlsym(handle_.get(), name) : nullptr;
    if (address == nullptr)
      status_.Update(absl::NotFoundError(std::string("the library lacks ") + name));
    return reinterpret_cast<Signature*>(address);
  }

  const absl::Status& status() const { return status_; }

 private:
  std::unique_ptr<void, int (*)(void*)> handle_;
  absl::Status status_;
};

}  // namespace warpsmith::inline support
