// Spells out what threads do together: barriers, fences, mbarrier phases, masks and addresses.
// Each protocol is written once here, and the emitters only print the result.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "ir/program/program.h"

namespace warpsmith::generators {

// How long a kernel waits on an mbarrier before it traps.
inline constexpr int kWaitNanoseconds = 500'000'000;

// The passes of a loop that only a break ends. A wait must not count its passes: ptxas lets a
// warp's other lanes run during a loop only if that might not end by itself.
inline constexpr ir::Index kEndless = {-1};

// Cache policies as CUTLASS passes them: evict normal, first and last.
inline constexpr std::array<uint64_t, 3> kCachePolicies = {0x1000000000000000, 0x12f0000000000000,
                                                           0x14f0000000000000};

// A program with no copy, atomic or collective. A tile holds all of its stages.
struct Lowered {
  ir::Program program;
  std::deque<ir::Instruction> instructions;  // Statements point to these.
  int tile_alignment = 128;
  int mbarriers = 0;  // The size of the shared array `mbarriers`.
};

// The operands of a TMA copy, as text for an InstructionText. Those that it lacks are empty.
struct AtomCopy {
  const ir::Statement& statement;
  const ir::TensorShape& shape;
  std::string tile;
  std::vector<std::string> corner = {};
  std::string mbarrier = {};
  std::string multicast_mask = {};
  std::string policy = {};
  std::string override_map = {};  // The name of the pointer to it.
};

// How a language that makes its own TMA descriptors uses them.
struct TmaAtoms {
  std::string (*prefetch_map)(int tensor);
  std::string (*copy)(const AtomCopy& copy);
};

Lowered Lower(const ir::Program& program, const ir::Build& build, const std::string& kernel_name,
              const TmaAtoms* atoms = nullptr);

// A name that a kernel needs for its tensors. Parameters follow the kParameter variables.
struct Binding {
  enum Kind : uint8_t {
    kMapParameter,
    kMapPointer,
    kConstantMap,  // A variable of the module, as is kWorkspace.
    kOriginalMap,
    kDataPointer,
    kWorkspace,  // Room for one edited map for each block.
    kPolicy,
  };

  Kind kind;
  std::string name;
  int tensor = 0;
};
std::vector<Binding> BindingsOf(const ir::Program& program, const std::string& kernel_name);

// For a language with no break, continue or return. Each jump sets flags instead, and what it would
// skip is under an `if`. A loop that only a break ends gets an `until`.
void RemoveJumps(ir::Program& lowered);

}  // namespace warpsmith::generators
