// The lines of one CuTe DSL kernel while it is written.
#pragma once

#include <string>
#include <vector>

#include "ir/program/style.h"
#include "routes/cute/language.h"
#include "routes/python/writer.h"

namespace warpsmith::routes {

class CuteWriter : public PythonWriter {
 public:
  CuteWriter(const ir::Program& program, std::string kernel_name)
      : PythonWriter(program), kernel(std::move(kernel_name)) {}

  // The DSL wants a name to keep its type, so no two temporaries share one.
  std::string Fresh(const char* stem) { return Cat(stem, names_++); }

  // The others are plain Python variables.
  bool IsTensor(int variable) const override {
    const ir::Variable& declared = program().variables[variable];
    return declared.size > 1 || declared.role == ir::Variable::kLocal;
  }
  std::string ConditionText(const ir::Guard& guard) const {
    return Cat(guard.negated ? "not " : "", ElementText(guard.predicate));
  }

  const std::string kernel;
  std::string library;                 // Its extern functions, in C.
  const ir::CallStmt* call = nullptr;  // The one that is being written.
  int call_style = 0;

 private:
  std::string RemainderText(int variable, int count) const override {
    return Cat("index(", ElementText({variable}), ", ", count, ")");
  }

  int names_ = 0;
};

// As Python writes it: "(4,)" or "(2, 3)".
std::string CuteTuple(const std::vector<int>& numbers);
std::string CuteConstant(ir::Type type, uint64_t bits);
std::string CuteBitCast(const std::string& value, ir::Type from, ir::Type to);

struct CuteOperand {
  ir::Type type;
  std::string text;
  bool is_literal = false;  // It goes into the PTX as it is.
};
std::string CuteFilled(std::string_view spelling, const std::vector<CuteOperand>& operands);

// values.cc
void EmitCuteApply(CuteWriter& writer, const ir::ApplyStmt& apply, ir::ApplyStyle style);
// instructions.cc. These two give expressions.
std::string CuteInlineOp(const ir::Op& op, int style, const std::vector<CuteOperand>& operands);
std::string CuteExternOp(CuteWriter& writer, const ir::Op& op, int style,
                         const std::vector<CuteOperand>& operands);
void EmitCuteInstruction(CuteWriter& writer, const ir::InstructionStmt& statement, int style);
// memory.cc. If so, EmitCuteAccess writes the guard too.
bool IsPredicatedCopy(const ir::Program& program, const ir::Statement& statement);
void EmitCuteAccess(CuteWriter& writer, const ir::Statement& statement);
void EmitCuteRecast(CuteWriter& writer, const ir::RecastStmt& recast);

}  // namespace warpsmith::routes
