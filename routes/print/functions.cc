#include "routes/print/functions.h"

#include "support/random.h"
#include "support/text.h"

namespace warpsmith {
namespace {

constexpr int kMostSharedBytes =
    4096;  // Beside the tiles, in the 48 KiB that a kernel may declare.

struct Use {
  int count = 0;
  bool written = false;
};
using Uses = std::map<int, Use>;

Uses UsesIn(const Block& block) {
  Uses uses;
  const auto count = [&](const auto& user) {
    if (user.variable != kNoVariable) ++uses[user.variable].count;
  };
  ForEachStatement(block, [&](const Statement& statement) {
    ForEachSource(statement, count);
    ForEachIndex(statement, count);
    count(statement.target);
    if (statement.has_target()) uses[statement.target.variable].written = true;
  });
  return uses;
}

class Planner {
 public:
  Planner(const Program& program, const std::string& kernel_name, const Build& build)
      : program_(program), kernel_name_(kernel_name), build_(build) {}

  DeviceFunctions Run() {
    Visit(program_.body, 0, false);
    return std::move(functions_);
  }

 private:
  // The style alone decides, so that a reduced call keeps its way. Style 0 passes plain values.
  Passed::Way WayOf(const Statement& call, const Variable& variable) {
    auto way = static_cast<Passed::Way>(call.style % 6);
    if (call.style >= 6)
      way = static_cast<Passed::Way>(DeriveSeed(call.style, static_cast<int>(variable.type)) % 6);
    if (way == Passed::kValue && variable.size > 1) return Passed::kInStruct;
    if (way != Passed::kShared) return way;
    const int bytes = program_.threads * variable.size * SizeOf(variable.type);
    if (shared_bytes_ + bytes > kMostSharedBytes) return Passed::kGlobal;
    shared_bytes_ += bytes;
    return way;
  }

  const DeviceFunction& Plan(const Statement& call, int unit, bool in_loop) {
    if (all_uses_.empty()) all_uses_ = UsesIn(program_.body);
    const bool is_extern = call.Has(Option::kExtern);
    DeviceFunction function{Cat(kernel_name_, "_f", functions_.size()),
                            is_extern && build_.links() ? 1 - unit : unit, is_extern,
                            call.style % 4 == 3};
    for (const auto& [number, use] : UsesIn(call.blocks[0])) {
      const Variable& variable = program_.variables[number];
      // In a loop, one call may leave a value for the next.
      if (variable.writable() && !in_loop && use.count == all_uses_[number].count) {
        function.own.push_back(number);
      } else {
        function.passed.push_back({number, use.written, WayOf(call, variable)});
      }
    }
    return functions_[&call] = std::move(function);
  }

  void Visit(const Block& block, int unit, bool in_loop) {
    for (const Statement& statement : block) {
      const int inner =
          statement.kind == Statement::kCall ? Plan(statement, unit, in_loop).unit : unit;
      for (const Block& nested : statement.blocks)
        Visit(nested, inner, in_loop || statement.kind == Statement::kLoop);
    }
  }

  const Program& program_;
  const std::string& kernel_name_;
  const Build& build_;
  Uses all_uses_;
  DeviceFunctions functions_;
  int shared_bytes_ = 0;
};

}  // namespace

DeviceFunctions PlanFunctions(const Program& program, const std::string& kernel_name,
                              const Build& build) {
  return Planner(program, kernel_name, build).Run();
}

}  // namespace warpsmith
