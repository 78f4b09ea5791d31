// Cuts PTX into what each kernel needs, so that the work for one does not grow with all the others.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "ptx/module.h"

namespace warpsmith::fuzz {

// Whether it is what `cuobjdump -ptx` prints, with a banner before each module.
bool IsListing(std::string_view text);
// Each starts with empty lines, so that its lines have the numbers that they have in the listing.
std::vector<std::string> ModulesOfListing(std::string_view text);

class PtxSplitter {
 public:
  // Both must outlive it.
  PtxSplitter(const std::string& text, const ptx::Module& module);

  // With empty lines in the place of the rest. A small module stays whole, as its kernels may be
  // compiled otherwise alone.
  std::string TextFor(const std::string& kernel) const;

 private:
  const std::string& text_;
  std::vector<const ptx::Piece*>
      pieces_;  // Those outside functions, in order. None if it stays whole.
  std::vector<int> first_lines_;
  std::vector<size_t> common_;  // That every kernel gets.
  absl::flat_hash_map<std::string, std::vector<size_t>> declarations_;
};

}  // namespace warpsmith::fuzz
