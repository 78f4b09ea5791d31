// What the printers of C++ and Python share: indented lines, subscripts and inline PTX.
#pragma once

#include <string>
#include <vector>

#include "ir/program/program.h"
#include "support/text.h"

namespace warpsmith::routes {

class SourceWriter {
 public:
  SourceWriter(const ir::Program& program, size_t indent) : program_(program), indent_(indent) {}
  virtual ~SourceWriter() = default;

  const ir::Program& program() const { return program_; }
  const std::string& text() const { return text_; }

  template <typename... Pieces>
  void Line(const Pieces&... pieces) {
    Append(text_, std::string(indent_ * depth_, ' '), pieces..., "\n");
  }

  // Whether the variable takes a subscript.
  virtual bool IsTensor(int variable) const { return program_.variables[variable].size > 1; }
  std::string IndexText(const ir::Index& index) const;
  // An element of `view`, given an expression for the position in each dimension.
  std::string ElementText(const ir::Operand& view,
                          const std::vector<std::string>& position = {}) const;

 protected:
  // A signed expression for `variable % count`.
  virtual std::string RemainderText(int variable, int count) const = 0;

  size_t depth_ = 0;

 private:
  const ir::Program& program_;
  size_t indent_;
  std::string text_;
};

// `spelling` with the operands in the places of $0, $1 and so on.
std::string WithOperands(std::string_view spelling, const std::vector<std::string>& operands);

// The text of one asm statement. It can neither take nor give a predicate, so those go as integers.
class InlinePtx {
 public:
  // A new register that holds an integer operand as a predicate.
  std::string ToPredicate(const std::string& operand);
  std::string CopyOf(const std::string& operand, int bits);
  // Where the PTX is to write its result, so that it ends in `operand`.
  std::string Destination(const std::string& operand, bool is_predicate);
  // Takes a template as in Op::ptx, and gives all of the text in quotes.
  std::string Finish(const std::string& ptx, const std::string& destination,
                     const std::vector<std::string>& operands);

 private:
  std::string Temporary(int bits);

  std::string before_;
  std::string after_;
  int temporaries_ = 0;
};

}  // namespace warpsmith::routes
