#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "ir/ops/op_table.h"
#include "ir/program/verify.h"
#include "ir/ws/ws_format.h"
#include "support/scanner.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith {
namespace {

constexpr uint64_t kLargestNumber = 1 << 20;
constexpr size_t kMaxNeighbours = 1024;

template <size_t N>
int PositionIn(const std::array<std::string_view, N>& words, std::string_view word) {
  const auto found = std::ranges::find(words, word);
  return found == words.end() ? -1 : static_cast<int>(found - words.begin());
}

class ProgramParser {
 public:
  explicit ProgramParser(Scanner& in) : in_(in) {}

  absl::StatusOr<Program> Parse(const Build& build) {
    const int first_line = in_.line();
    program_.threads = NumberAfter("threads");
    if (in_.TakeIf("blocks")) program_.blocks = Number();
    if (in_.TakeIf("cluster")) program_.cluster = Number();
    program_.input_bytes = NumberAfter("in");
    program_.output_bytes = NumberAfter("out");
    program_.body = ParseBlock(0);
    RETURN_IF_ERROR(in_.status());
    int at_fault = -1;
    const absl::Status verified = Verify(program_, build, &at_fault);
    RETURN_IF_ERROR(WithContext(
        verified, Cat("line ", at_fault < 0 ? first_line : statement_lines_[at_fault])));
    return std::move(program_);
  }

 private:
  int Number() {
    const bool negative = in_.TakeIf("-");
    const int magnitude = static_cast<int>(in_.TakeUnsigned(kLargestNumber));
    return negative ? -magnitude : magnitude;
  }

  int NumberAfter(std::string_view keyword) {
    in_.Expect(keyword);
    return Number();
  }

  std::vector<int> Numbers() {
    std::vector<int> numbers = {Number()};
    while (in_.TakeIf(",")) numbers.push_back(Number());
    return numbers;
  }

  std::vector<int> Shape() {
    in_.Expect("<");
    std::vector<int> shape = Numbers();
    in_.Expect(">");
    return shape;
  }

  bool AtNumber() const {
    return !in_.AtEnd() && (in_.Peek() == "-" || absl::ascii_isdigit(in_.Peek()[0]));
  }

  Type ParseTypeName() {
    const auto type = ParseType(in_.Peek());
    if (!type) in_.FailExpecting("a type");
    in_.Take();
    return type.value_or(Type::kU32);
  }

  int VariableName() {
    const auto found = variables_.find(in_.Peek());
    if (found == variables_.end()) {
      in_.FailExpecting("a declared variable");
      return kNoVariable;
    }
    in_.Take();
    return found->second;
  }

  // As tile0 or tensor1.
  int Numbered(std::string_view prefix) {
    const std::string_view word = in_.Peek();
    const auto number =
        word.starts_with(prefix) ? ParseUnsigned(word.substr(prefix.size())) : std::nullopt;
    if (!number || *number > kLargestNumber) in_.FailExpecting(Cat(prefix, "N"));
    in_.Take();
    return static_cast<int>(number.value_or(0));
  }

  Index ParseIndex() {
    Index index;
    int step = 1;
    if (AtNumber()) {
      const int first = Number();
      if (in_.TakeIf("*")) {
        step = first;
      } else {
        index.offset = first;
        if (!in_.TakeIf("+")) return index;
        if (AtNumber()) {
          step = Number();
          in_.Expect("*");
        }
      }
    }
    index.step = step;
    index.variable = VariableName();
    index.count = NumberAfter("%");
    return index;
  }

  Operand ParseOperand() {
    if (AtNumber()) return Operand::Constant(in_.TakeUnsigned(~uint64_t{0}));
    Operand view{VariableName()};
    if (in_.TakeIf("[")) {
      view.start = ParseIndex();
      if (in_.TakeIf(":")) view.strides = Numbers();
      in_.Expect("]");
    }
    return view;
  }

  Guard ParseGuard() {
    const bool negated = in_.TakeIf("!");
    return {ParseOperand(), negated};
  }

  void ParseMemory(Statement& access) {
    if (in_.Peek().starts_with("tile")) {
      access.space = Space::kTile;
      access.tile = Numbered("tile");
    } else if (in_.Peek().starts_with("tensor")) {
      access.space = Space::kTensor;
      access.tensor = Numbered("tensor");
    } else if (const int space = PositionIn(kSpaceWords, in_.Peek()); space >= 0) {
      access.space = static_cast<Space>(space);
      in_.Take();
    } else {
      in_.FailExpecting("in, uniform, out, tileN or tensorN");
    }
    in_.Expect("[");
    access.index = ParseIndex();
    in_.Expect("]");
  }

  void ParseBox(Statement& copy) {
    copy.tensor = Numbered("tensor");
    in_.Expect("[");
    copy.coordinates = {ParseIndex()};
    while (in_.TakeIf(",")) copy.coordinates.push_back(ParseIndex());
    in_.Expect("]");
  }

  void ParseAccess(Statement& access) {
    if (access.kind == Statement::kLoad) {
      access.target = ParseOperand();
      in_.Expect(",");
      ParseMemory(access);
    } else {
      ParseMemory(access);
      in_.Expect(",");
      access.sources = {ParseOperand()};
    }
    if (access.kind == Statement::kAtomic) return;
    if (in_.TakeIf("by")) {
      access.width = Number();
    } else if (in_.ok() && !access.accessed().is_constant() && access.shape.size() <= 1) {
      access.width = program_.AccessBytes(access);
    }
  }

  void ParseCollective(Statement& statement) {
    const Instruction& instruction = statement.collective->instruction;
    if (instruction.result.count > 0) statement.target = ParseOperand();
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      if (i > 0 || instruction.result.count > 0) in_.Expect(",");
      statement.sources.push_back(ParseOperand());
    }
    if (!statement.uses_tile()) return;
    in_.Expect(",");
    statement.tile = Numbered("tile");
    in_.Expect("[");
    statement.index = ParseIndex();
    in_.Expect("]");
  }

  bool ParseAttribute(Statement& statement) {
    if (statement.is_copy() && in_.TakeIf("passes")) {
      statement.index = ParseIndex();
    } else if (in_.TakeIf("peer")) {
      statement.peer = ParseIndex();
    } else if (in_.TakeIf("rank")) {
      statement.rank = ParseIndex();
    } else if (in_.TakeIf("kept")) {
      statement.kept = ParseIndex();
    } else if (in_.TakeIf("reduce")) {
      statement.reduction = ParseReduction(in_.Peek()).value_or(Reduction::kNone);
      if (statement.reduction == Reduction::kNone)
        in_.FailExpecting("add, min, max, and, or, xor, inc or dec");
      in_.Take();
    } else if (in_.TakeIf("style")) {
      statement.style = static_cast<int>(in_.TakeUnsigned(kLargestNumber));
    } else if (const int option = PositionIn(kOptionWords, in_.Peek()); option >= 0) {
      statement.Set(static_cast<Option>(option));
      in_.Take();
    } else {
      return false;
    }
    return true;
  }

  void ParseOperands(Statement& statement) {
    switch (statement.kind) {
      case Statement::kApply:
      case Statement::kRecast:
        statement.target = ParseOperand();
        while (in_.TakeIf(",")) statement.sources.push_back(ParseOperand());
        break;
      case Statement::kLoad:
      case Statement::kAtomic:
      case Statement::kStore: ParseAccess(statement); break;
      case Statement::kCollective: ParseCollective(statement); break;
      case Statement::kTmaPrefetch: ParseBox(statement); break;
      case Statement::kIf: statement.guard = ParseGuard(); break;
      case Statement::kSwitch: statement.index = ParseIndex(); break;
      case Statement::kLoop:
        statement.index = ParseIndex();
        if (in_.TakeIf(",")) statement.target = ParseOperand();
        break;
      case Statement::kAsyncLoad:
      case Statement::kTmaLoad:
        statement.tile = Numbered("tile");
        in_.Expect(",");
        ParseBox(statement);
        if (statement.kind == Statement::kAsyncLoad) statement.width = NumberAfter("by");
        break;
      case Statement::kTmaStore:
        ParseBox(statement);
        in_.Expect(",");
        statement.tile = Numbered("tile");
        break;
      default: break;
    }
  }

  Statement ParseStatement(int depth) {
    statement_lines_.push_back(in_.line());
    Statement statement;
    if (in_.TakeIf("@")) statement.guard = ParseGuard();
    if (const int kind = PositionIn(kStatementWords, in_.Peek()); kind > 0) {
      statement.kind = static_cast<Statement::Kind>(kind);
    } else {
      statement.op = OpTable::Get().Find(in_.Peek());
      if (statement.op == nullptr) {
        statement.kind = Statement::kCollective;
        statement.collective = FindCollective(in_.Peek());
      }
      if (statement.op == nullptr && statement.collective == nullptr) {
        in_.FailExpecting("an op, a statement or a declaration");
        return {};
      }
    }
    in_.Take();
    if (statement.guard && statement.kind == Statement::kIf) in_.Fail("an if takes no guard");
    if (in_.Peek() == "<" && statement.kind <= Statement::kStore) statement.shape = Shape();
    ParseOperands(statement);
    while (ParseAttribute(statement)) {
    }
    if (statement.kind == Statement::kIf || statement.kind == Statement::kLoop ||
        statement.kind == Statement::kCall || (statement.is_copy() && in_.Peek() == "{")) {
      statement.blocks.push_back(ParseBlock(depth + 1));
    }
    if (statement.kind == Statement::kIf)
      statement.blocks.push_back(in_.TakeIf("else") ? ParseBlock(depth + 1) : Block{});
    while (statement.kind == Statement::kSwitch && in_.TakeIf("case"))
      statement.blocks.push_back(ParseBlock(depth + 1));
    return statement;
  }

  TensorShape ParseTensorShape() {
    TensorShape shape{ParseTypeName(), Shape(), {}};
    in_.Expect("box");
    shape.box = Shape();
    while (IsTensorOption(in_.Peek())) {
      const std::string_view name = in_.Take();
      in_.Fail(SetOption(shape, {name, in_.Peek() == "<" ? Shape() : std::vector{Number()}}));
    }
    return shape;
  }

  Tensor ParseTensor() {
    Tensor tensor{ParseTensorShape()};
    in_.Fail(CheckTensorShape(tensor.shape));
    if (in_.TakeIf("from")) {
      tensor.home = Tensor::kEdited;
      tensor.original = ParseTensorShape();
    } else if (in_.TakeIf("override")) {
      tensor.home = Tensor::kOverride;
    } else if (in_.TakeIf("in")) {
      tensor.home = in_.TakeIf("const") ? Tensor::kConstant : Tensor::kGlobal;
      if (tensor.home == Tensor::kGlobal) in_.Expect("global");
    }
    return tensor;
  }

  bool ParseDeclaration() {
    if (in_.TakeIf("tensor")) {
      program_.tensors.push_back(ParseTensor());
    } else if (in_.TakeIf("buffer")) {
      program_.tensors.push_back({ParseTensorShape(), Tensor::kNoMap});
    } else if (in_.TakeIf("tile")) {
      Tile& tile = program_.tiles.emplace_back(Tile{Number(), NumberAfter("slice")});
      if (in_.TakeIf("swizzle")) tile.swizzle = Number();
      if (in_.TakeIf("stages")) tile.stages = Number();
    } else if (const int role = PositionIn(kRoleWords, in_.Peek()); role >= 0) {
      in_.Take();
      if (in_.AtEnd() || !absl::ascii_isalpha(in_.Peek()[0])) in_.FailExpecting("a name");
      const std::string_view name = in_.Take();
      if (!variables_.emplace(name, program_.variables.size()).second)
        in_.Fail(Cat(Quoted(name), " is declared twice"));
      in_.Expect(":");
      Variable variable{ParseTypeName(), 1, static_cast<Variable::Role>(role)};
      if (in_.TakeIf("[")) {
        variable.size = Number();
        in_.Expect("]");
      }
      program_.variables.push_back(variable);
    } else {
      return false;
    }
    return true;
  }

  Block ParseBlock(int depth) {
    if (depth > kMaxNesting) in_.Fail(Cat("blocks nest at most ", kMaxNesting, " deep"));
    in_.Expect("{");
    Block block;
    while (in_.Until("}")) {
      if (!ParseDeclaration()) block.push_back(ParseStatement(depth));
    }
    return block;
  }

  Scanner& in_;
  Program program_;
  absl::flat_hash_map<std::string_view, int> variables_;
  std::vector<int> statement_lines_;
};

InputSet ParseInputs(Scanner& in) {
  InputSet inputs;
  in.Expect("{");
  while (in.Until("}")) {
    if (in.TakeIf("param")) {
      inputs.parameters.push_back(in.TakeUnsigned(~uint64_t{0}));
      continue;
    }
    const bool record = in.TakeIf("thread");
    if (!record && !in.TakeIf("tensor")) in.FailExpecting("param, thread or tensor");
    auto bytes = FromHex(in.Peek());
    if (!bytes) in.FailExpecting("pairs of hex digits");
    in.Take();
    (record ? inputs.records : inputs.tensors).push_back(std::move(bytes).value_or(Bytes{}));
  }
  return inputs;
}

Build ParseHeader(Scanner& in) {
  in.Expect("warpsmith");
  const uint64_t version = in.TakeUnsigned(kLargestNumber);
  if (version < 1 || version > kWsVersion) {
    in.Fail(Cat("this is format version ", version, ", and this release reads up to version ",
                kWsVersion));
  }
  if (!in.TakeIf("build")) return {};
  const auto build = ParseBuild(BuildWords(in.TakeRestOfLine()));
  in.Fail(build.status());
  return build.value_or(Build{});
}

}  // namespace

absl::StatusOr<Case> ParseKernel(std::string_view text) {
  Scanner in(text, "_.");
  Case test;
  test.build = ParseHeader(in);
  bool has_kernel = false;
  while (!in.AtEnd()) {
    if (in.TakeIf("inputs")) {
      test.inputs.push_back(ParseInputs(in));
    } else if (!has_kernel && in.TakeIf("kernel")) {
      has_kernel = true;
      test.position = static_cast<int>(test.neighbours.size());
      ASSIGN_OR_RETURN(test.program, ProgramParser(in).Parse(test.build));
    } else if (test.neighbours.size() < kMaxNeighbours && in.TakeIf("neighbour")) {
      ASSIGN_OR_RETURN(test.neighbours.emplace_back(), ProgramParser(in).Parse(test.build));
    } else {
      in.FailExpecting(has_kernel ? "'inputs'" : "'kernel'");
    }
  }
  if (!has_kernel) in.FailExpecting("'kernel'");
  RETURN_IF_ERROR(in.status());
  return test;
}

absl::StatusOr<Case> ParseCase(std::string_view text) {
  ASSIGN_OR_RETURN(Case test, ParseKernel(text));
  RETURN_IF_ERROR(Verify(test));
  return test;
}

}  // namespace warpsmith
