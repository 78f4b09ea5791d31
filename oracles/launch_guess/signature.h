// What a kernel that came with no launch seems to expect, from how it uses its parameters.
#pragma once

#include <set>
#include <vector>

#include "ptx/module.h"

namespace warpsmith::oracles {

struct Signature {
  // A parameter, or a field of one.
  struct Item {
    enum Kind : uint8_t { kScalar, kBuffer, kMap, kMapPointer };

    int parameter = 0;
    int offset = 0;
    int bytes = 0;
    Kind kind = kScalar;
    ir::Type type = ir::Type::kPred;  // Of a scalar or of a buffer's elements. kPred if it is never
                                      // computed with.
    int rank = 2;                     // Of a map.
  };

  std::vector<Item> items;  // In order, and not overlapping. Bytes that are never read have none.
  std::set<std::string> special_registers;
  std::set<int64_t> compared;     // Constants that it compares integers with.
  std::set<int64_t> byte_counts;  // That its mbarriers expect.
  bool has_dynamic_shared = false;
};

Signature InferSignature(const ptx::Module& module, const ptx::Function& kernel);

}  // namespace warpsmith::oracles
