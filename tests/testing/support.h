// What many tests need: the real toolchain, the binary, and short ways to write kernels.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>
#include <string>

#include "ir/program/program.h"
#include "routes/compiler.h"
#include "routes/routes.h"
#include "runtime/compile/compiler.h"
#include "runtime/toolchain/search.h"

namespace warpsmith {

using ::testing::HasSubstr;
using ::testing::Not;

// An error here is no part of what the test is about, and ends it.
template <typename T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) {
    std::cerr << "unexpected error: " << result.status() << '\n';
    std::abort();
  }
  return *std::move(result);
}

template <typename T>
std::string ErrorOf(const absl::StatusOr<T>& result) {
  return std::string(result.status().message());
}

Path WarpsmithBinary();
routes::ToolchainCompiler RealCompiler(const std::string& toolchain = "");

// A case of one thread around `body`, with 64 bytes each way. `input` is hex, padded with zeros.
std::string CaseText(const std::string& body, std::string input = "");
ir::Case CaseOf(const std::string& body, const std::string& input = "");

// A kernel k(out, in) around `body`, which starts on line 10 and has %out, %in, and the registers
// %p, %h, %r and %q with 8 of each.
std::string PtxKernel(const std::string& body);

}  // namespace warpsmith
