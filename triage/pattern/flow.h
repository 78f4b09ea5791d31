// A program as a graph: a node for each statement, and an edge wherever a value may flow.
#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "ir/program/program.h"

namespace warpsmith::triage {

// Sets of these say what a constant operand is, or may be.
enum ConstantKind : uint8_t {
  kZeroConstant = 1,
  kSmallConstant = 2,  // Under 64.
  kLargeConstant = 4,
  kNegativeConstant = 8,  // Its top bit is set.
  kAnyConstant = 15,
  kParameter = 16,  // It cannot be folded, but ptxas reads it from a bank of constants.
};
using Constants = std::array<uint8_t, ir::kMaxOperands>;  // 0 for an operand that is none.

inline bool MayFold(uint8_t kinds) { return (kinds & kAnyConstant) != 0; }
ConstantKind KindOfConstant(uint64_t bits, int width);

struct FlowNode {
  const ir::Statement* statement = nullptr;
  std::string label;  // An op's name, or as store.b16.
  std::string family;
  std::set<std::string> traits;  // As "guard", "in loop" or "cluster".
  Constants constants = {};
  bool is_copy = false;     // Of a variable.
  std::set<int> producers;  // With no regard to copies.
  // Those, the copies, and what is behind selects and packing, which a compiler may see through.
  std::set<int> origins;
};

// Numbered in program order. It points into the program.
using Flow = std::vector<FlowNode>;

Flow FlowOf(const ir::Program& program);
std::string LabelOf(const ir::Program& program, const ir::Statement& statement);

// What variants in type or modifier have in common, as "cvt.int.half".
std::string FamilyOf(const std::string& label);

// A label that stands for every op with a float result like this one's, as "any half". Empty for
// other statements.
std::string AnyWithResultOf(const std::string& label);
// Whether it is an op with an instruction of that family of PTX.
bool HasPtxFamily(const FlowNode& node, const std::string& family);

}  // namespace warpsmith::triage
