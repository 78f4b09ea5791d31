// What a route's source language can say: the part of a route that the verifier and the generator
// need. routes/route.h is the rest. The op table spells PTX and CUDA C++, so those two stand here.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "ir/target/build_options.h"

namespace warpsmith::ir {

struct Build;
struct Collective;
struct Op;
struct Program;
struct TensorShape;

struct Language {
  bool Takes(BuildOption option) const { return (options & BitOf(option)) != 0; }
  bool Has(const Collective& one) const { return has_collective == nullptr || has_collective(one); }

  std::string_view name;            // Of its route.
  std::string_view title;           // For people.
  std::string_view extension;       // Of its source files, with the dot.
  std::string_view comment = "//";  // What starts one.
  uint32_t options = 0;             // The build options that it takes.
  bool always_fuses = false;        // It cannot be told to keep products and sums apart.
  bool has_cuda_headers = false;
  bool has_tma = true;
  bool has_calls = true;
  bool has_layouts = false;    // It has an algebra of them: see LayoutStyle.
  bool always_links = false;   // An extern function is in another unit, whatever the options.
  int kernels_in_module = 64;  // The most that are compiled together.

  // Its expressions for an op. With none, the op is written as inline PTX. Null for those of C++.
  std::span<const std::string> (*spellings)(const Op& op) = nullptr;
  // How many times as often the generator draws an op that it spells.
  int weight_of_spelled_ops = 4;
  bool keeps_to_spelled_ops = false;  // Inline PTX then serves only for casts and for glue.
  // Set if it makes its own TMA descriptors, which whole warps use. Whether it can make this one.
  bool (*has_tma_atom)(const TensorShape& shape) = nullptr;
  // Set if it has only some of the collectives of warps and blocks. Whether it has this one.
  bool (*has_collective)(const Collective& collective) = nullptr;
  // Set if it takes programs of tiles, whose threads are rows: the size of the block that runs one.
  int (*threads_of_tiles)(const Build& build) = nullptr;
  // Any rules of its own, for a program that is otherwise valid.
  absl::Status (*verify)(const Program& program) = nullptr;
};

using Languages = std::span<const Language* const>;

inline constexpr Language kPtxLanguage = {
    "ptx", "PTX", ".ptx", "//", OptionsFor(BuildOptionRow::kPtxas | BuildOptionRow::kPrinter)};
inline constexpr Language kCudaLanguage = {
    .name = "cuda",
    .title = "CUDA C++",
    .extension = ".cu",
    .options = kPtxLanguage.options | OptionsFor(BuildOptionRow::kNvrtc),
    .has_cuda_headers = true};

}  // namespace warpsmith::ir
