// What one kernel is made of. Each kernel draws a few rows of the op table and a few types, so
// that rare pairs meet often in the kernels that have them.
#pragma once

#include <vector>

#include "generators/random.h"
#include "ir/build.h"
#include "ir/op.h"

namespace warpsmith {

struct Swarm {
  static Swarm Draw(const Arch& arch, Random& random);

  bool Allows(const Op& op) const { return op.generated && op.min_arch <= arch; }
  bool Likes(Type type) const;

  int arch = 0;
  std::vector<int> rows;
  std::vector<Type> types;
  int constant_percent = 0;
  int uniform_percent = 0;
  int guard_percent = 0;
  int idiom_percent = 0;
};

// Whether an operand of type `wanted` takes a variable of type `held` with no bit cast.
bool Accepts(Type wanted, Type held);

}  // namespace warpsmith
