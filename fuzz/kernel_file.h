// A .ws, .ptx or .cu file with its launch, made ready to be run or judged.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fuzz/lab.h"
#include "oracles/subject.h"

namespace warpsmith {

struct KernelOptions {
  std::string file;
  std::string build;  // As in a .ws file's build line.
  std::string kernel;
  std::string grid;
  std::string block;
  std::string cluster;
  uint32_t shared_bytes = 0;
  std::vector<std::string> arguments;
  std::vector<std::string> includes;
  std::vector<std::string> defines;
};

struct KernelFile {
  // Emulates the kernel, so that one that does not end or leaves its buffers is never launched.
  static absl::StatusOr<KernelFile> Load(const KernelOptions& options, LabOptions lab_options);

  // The file's own build, or that of --build, and then a spread of levels on each route it can
  // take.
  std::vector<Build> AllBuilds() const;

  Lab lab;
  std::optional<Case> test;  // For a .ws file.
  Subject subject;
  Build build;
  bool build_was_given = false;
};

}  // namespace warpsmith
