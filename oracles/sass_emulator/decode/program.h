// A cubin with its instructions decoded and its addresses filled in.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "oracles/machine/memory.h"
#include "oracles/sass_emulator/decode/decoder.h"
#include "runtime/cubin/image.h"
#include "runtime/cubin/word_printer.h"

namespace warpsmith::oracles::sass {

// The regions of memory are the constant banks, then each section of global variables, and then
// those of a launch.
inline constexpr size_t kBanks = 18;
// The code of all functions stands in one row from here on. The driver's own follow.
inline constexpr uint64_t kFirstInstruction = uint64_t{0x5c13} << 32;

struct Program {
  struct Function {
    std::string_view name;
    size_t first = 0;  // In `code`.
  };

  static uint64_t AddressOf(size_t place) {
    return kFirstInstruction + (place * runtime::kInstructionBytes);
  }
  uint64_t AddressOf(const runtime::CubinImage::Symbol& symbol) const;
  std::string PlaceText(size_t place) const;  // As "0x10 of k".
  // As "`MOV R1, R2` at 0x10 of k".
  std::string Describe(size_t place) const;

  runtime::CubinImage image;
  std::vector<std::shared_ptr<const Instruction>> code = {};
  std::vector<Function> functions = {};
  std::vector<uint64_t> addresses = {};  // Of each section.
  std::vector<Cells> data = {};          // What each section of variables starts out as.
  size_t regions = kBanks;
};

// Safe to call from many threads. It remembers what each word decodes to, as most words come again.
class Loader {
 public:
  explicit Loader(Path nvdisasm) : printer_(std::move(nvdisasm)) {}

  // The result points into `cubin`. What the interpreter cannot load is an Unimplemented error.
  absl::StatusOr<Program> Load(std::string_view cubin);

 private:
  using Key = std::array<uint64_t, 2>;

  absl::StatusOr<std::vector<std::shared_ptr<const Instruction>>> Decode(int arch,
                                                                         std::string_view words);

  runtime::WordPrinter printer_;
  Decoder decoder_;
  std::mutex mutex_;
  absl::flat_hash_map<Key, std::shared_ptr<const Instruction>> decoded_;
};

}  // namespace warpsmith::oracles::sass
