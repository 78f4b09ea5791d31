// A kernel's file as text, and the launch that its flags or its own comment give.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oracles/launch_guess/guess.h"
#include "support/files.h"

namespace warpsmith::fuzz {

inline constexpr size_t kMaxSourceBytes = size_t{64} << 20;

struct LaunchOptions {
  std::string kernel;
  std::string grid;
  std::string block;
  std::string cluster;
  std::string shared_bytes;
  std::vector<std::string> arguments;

  bool has_geometry() const { return !(grid + block + cluster + shared_bytes).empty(); }
};

// Text as editors and web pages leave it, made into what the compilers take.
absl::StatusOr<std::string> ReadSource(const Path& path);

// With no --arg, a comment "// launch: FLAGS" before the code stands in for the flags not given.
absl::StatusOr<LaunchOptions> WithLaunchComment(LaunchOptions given, const std::string& text);
std::string LaunchComment(const ir::Launch& launch);

absl::StatusOr<oracles::Geometry> ParseGeometry(const LaunchOptions& options);
absl::StatusOr<ir::Launch> ParseLaunch(const LaunchOptions& options, const ptx::Function& kernel);

// As flags to paste into a shell.
std::string LaunchText(const ir::Launch& launch);

}  // namespace warpsmith::fuzz
