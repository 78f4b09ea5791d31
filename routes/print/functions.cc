#include "routes/print/functions.h"

#include "support/text.h"

namespace warpsmith::routes {
namespace {

// Beside the tiles, in the 48 KiB that a kernel may declare.
constexpr int kMostSharedBytes = 4096;

struct Use {
  int count = 0;
  bool written = false;
};
using Uses = std::map<int, Use>;

Uses UsesIn(const ir::Block& block) {
  Uses uses;
  ir::ForEachStatement(block, [&](const ir::Statement& statement) {
    ForEachVariable(statement, [&](int variable) { ++uses[variable].count; });
    if (const ir::Operand* target = statement.target()) uses[target->variable].written = true;
  });
  return uses;
}

class Planner {
 public:
  Planner(const ir::Program& program, const std::string& kernel_name, const ir::Build& build)
      : program_(program), kernel_name_(kernel_name), build_(build) {}

  DeviceFunctions Run() {
    Visit(program_.body, 0, false);
    return std::move(functions_);
  }

 private:
  // The style alone decides, so that a reduced call keeps its way. Style 0 passes plain values.
  ir::Passing WayOf(ir::CallStyle style, const ir::Variable& variable) {
    const ir::Passing way = style.PassingOf(variable.type);
    if (way == ir::Passing::kValue && variable.size > 1) return ir::Passing::kInStruct;
    if (way != ir::Passing::kShared) return way;
    const int bytes = program_.threads * variable.size * SizeOf(variable.type);
    if (shared_bytes_ + bytes > kMostSharedBytes) return ir::Passing::kGlobal;
    shared_bytes_ += bytes;
    return way;
  }

  const DeviceFunction& Plan(const ir::CallStmt& call, ir::CallStyle style, int unit,
                             bool in_loop) {
    if (all_uses_.empty()) all_uses_ = UsesIn(program_.body);
    DeviceFunction function{Cat(kernel_name_, "_f", functions_.size()),
                            call.is_extern && build_.links() ? 1 - unit : unit, call.is_extern,
                            style.constants_by_pointer};
    for (const auto& [number, use] : UsesIn(call.body)) {
      const ir::Variable& variable = program_.variables[number];
      // In a loop, one call may leave a value for the next.
      if (variable.writable() && !in_loop && use.count == all_uses_[number].count) {
        function.own.push_back(number);
      } else {
        function.passed.push_back(
            {number, variable.type, variable.size, use.written, WayOf(style, variable)});
      }
    }
    return functions_[&call] = std::move(function);
  }

  void Visit(const ir::Block& block, int unit, bool in_loop) {
    for (const ir::Statement& statement : block) {
      const auto* call = statement.As<ir::CallStmt>();
      const int inner = call != nullptr ? Plan(*call, {statement.style}, unit, in_loop).unit : unit;
      for (const ir::Block& nested : statement.blocks())
        Visit(nested, inner, in_loop || statement.Is<ir::LoopStmt>());
    }
  }

  const ir::Program& program_;
  const std::string& kernel_name_;
  const ir::Build& build_;
  Uses all_uses_;
  DeviceFunctions functions_;
  int shared_bytes_ = 0;
};

}  // namespace

DeviceFunctions PlanFunctions(const ir::Program& program, const std::string& kernel_name,
                              const ir::Build& build) {
  return Planner(program, kernel_name, build).Run();
}

}  // namespace warpsmith::routes
