// The statements of a module and of its functions. docs/ptx.md says what is taken and refused.

#include "absl/strings/strip.h"
#include "ptx/constant.h"
#include "ptx/module.h"
#include "ptx/operands.h"
#include "ptx/scopes.h"
#include "ptx/tokens.h"
#include "ptx/variables.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::ptx {
namespace {

constexpr size_t kMaxScopeDepth = 256;

enum class Linkage : uint8_t { kOwn, kShared, kExtern };

class Reader {
 public:
  explicit Reader(std::string_view text) : in_(Scan(text)) {}

  absl::StatusOr<Module> Read() {
    if (in_.Peek() != ".version") FailExpecting(".version, which starts a PTX file");
    while (!in_.AtEnd()) ReadTopLevel();
    RETURN_IF_ERROR(in_.status());
    for (const auto& [alias, name] : aliases_) {
      const auto found = module_.functions_by_name.find(name);
      if (found == module_.functions_by_name.end()) continue;
      std::vector<size_t> functions = found->second;
      module_.functions_by_name.emplace(alias, std::move(functions));
    }
    return std::move(module_);
  }

 private:
  // Where a statement should start. Text that is nearly PTX gets its mend.
  void FailExpecting(std::string_view what) {
    if (in_.TakeIf("#")) {
      in_.Fail("ptxas takes no preprocessor directive; pass the file through `cpp -P` first");
    } else if (in_.TakeIf("Fatbin")) {
      in_.Fail(
          "this is cuobjdump's listing, which ptxas does not take; keep only the lines from one "
          ".version to the next banner, or get the PTX with `cuobjdump -xptx all`");
    } else {
      in_.FailExpecting(what);
    }
  }

  void SkipPast(std::string_view closer) {
    while (in_.Until(closer)) in_.Take();
  }

  // Only one bears on what a kernel computes.
  void ReadPragma() {
    while (in_.Until(";")) {
      absl::string_view text = ForAbseil(in_.Take());
      if (!absl::ConsumePrefix(&text, "\"used_bytes_mask") || !absl::ConsumeSuffix(&text, "\""))
        continue;
      const std::optional<uint64_t> mask =
          ParseUnsigned(std::string(absl::StripAsciiWhitespace(text)));
      if (!mask) Lack(in_, "this form of used_bytes_mask");
      unused_bytes_ = ~static_cast<uint32_t>(mask.value_or(0));
    }
  }

  int ReadSmallCount() { return static_cast<int>(ReadCount(in_, INT32_MAX)); }

  // The next token, and where it is.
  std::string_view TakeWithSpan(Span& span) {
    span = {in_.offset(), in_.offset() + in_.Peek().size()};
    return in_.Take();
  }

  void Declared(std::string_view name) { declared_.push_back(module_.pool->Keep(name)); }

  // Notes the text from `begin` to here as a piece, with the names declared since the last.
  void EndPiece(size_t begin) {
    module_.pieces.push_back(
        {module_.pool->Keep<std::string_view>(declared_), {begin, in_.taken_end()}});
    declared_.clear();
  }

  void ReadVersion() {
    Span span;
    const std::vector<std::string> parts = Split(TakeWithSpan(span), '.');
    const uint64_t major = ParseUnsigned(parts[0]).value_or(0);
    const uint64_t minor = ParseUnsigned(parts.back()).value_or(10);
    if (parts.size() != 2 || major == 0 || major > 99 || minor > 9)
      in_.Fail("a .version is written as 8.4");
    if (++unit_ > 0) return;
    module_.version = static_cast<int>((10 * (major % 100)) + (minor % 10));
    module_.version_text = span;
  }

  void ReadTarget() {
    do {
      if (in_.Peek() == "map_f64_to_f32") Lack(in_, "the target option map_f64_to_f32");
      const bool is_option = in_.Peek() == "debug" || in_.Peek().starts_with("texmode_");
      if (is_option || scopes_.depth() > 1) {
        in_.Take();
      } else {
        module_.target = TakeWithSpan(module_.target_text);
      }
    } while (in_.TakeIf(","));
  }

  void ReadFileName() {
    std::string& name = module_.files[{unit_, ReadSmallCount()}];
    name.clear();
    if (!in_.Peek().starts_with('"')) in_.FailExpecting("a file's name in quotes");
    // LLVM may put the folder first.
    while (in_.Peek().starts_with('"')) {
      const std::string_view quoted = in_.Take();
      Append(name, name.empty() ? "" : "/", quoted.substr(1, quoted.size() - 2));
    }
    while (in_.TakeIf(",")) ReadCount(in_, UINT64_MAX);  // Its time and size.
  }

  SourcePosition ReadPosition() {
    const int file = ReadSmallCount();
    const auto line = static_cast<int>(ReadCount(in_, UINT32_MAX));
    ReadCount(in_, UINT32_MAX);  // The column.
    return {file, line};
  }

  void ReadLoc() {
    source_ = ReadPosition();
    while (in_.TakeIf(",")) {
      if (in_.TakeIf("inlined_at")) {
        ReadPosition();
        continue;
      }
      in_.Expect("function_name");
      in_.Take();
      if (in_.TakeIf("+")) ReadSmallCount();
    }
  }

  void ReadTopLevel() {
    const size_t begin = in_.offset();
    if (in_.TakeIf(".version")) {
      ReadVersion();
    } else if (in_.TakeIf(".target")) {
      ReadTarget();
    } else if (in_.TakeIf(".address_size")) {
      if (ReadSmallCount() != 64) Lack(in_, "32-bit addresses");
    } else {
      if (!ReadDirective()) FailExpecting("a directive");
      EndPiece(begin);
    }
  }

  Linkage ReadLinkage() {
    if (in_.TakeIf(".extern")) return Linkage::kExtern;
    const bool is_shared = in_.TakeIf(".visible") || in_.TakeIf(".weak") || in_.TakeIf(".common");
    return is_shared ? Linkage::kShared : Linkage::kOwn;
  }

  // One that may stand in a function or outside. Gives false if none is next.
  bool ReadDirective() {
    const Linkage linkage = ReadLinkage();
    if (StartsDeclaration(in_.Peek())) {
      ReadVariables(linkage);
    } else if (in_.TakeIf(".loc")) {
      ReadLoc();
    } else if (in_.Peek() == ".entry" || in_.Peek() == ".func") {
      scopes_.depth() > 1 ? SkipPast(";") : ReadFunction();
    } else if (in_.TakeIf(".file")) {
      ReadFileName();
    } else if (in_.TakeIf(".alias")) {
      const std::string alias(TakeName(in_));
      in_.Expect(",");
      aliases_.emplace_back(alias, TakeName(in_));
      in_.Expect(";");
    } else if (in_.TakeIf(".section")) {
      SkipPast("}");
    } else if (in_.TakeIf(".pragma")) {
      ReadPragma();
    } else if (in_.TakeIf(".target")) {
      ReadTarget();
    } else if (AtDwarfLine()) {
      in_.TakeRestOfLine();
    } else {
      return false;
    }
    return true;
  }

  bool AtDwarfLine() const { return in_.Peek() == "@" && in_.PeekSecond() == "@"; }

  // Declarations of one linked name, in one unit or in several, are one variable.
  int ReadSymbol(const Declaration& declaration, Linkage linkage) {
    const std::string_view name = in_.Peek();
    Symbol symbol = ReadVariable(in_, declaration, scopes_);
    int index = static_cast<int>(module_.symbols.size());
    const bool is_linked = linkage != Linkage::kOwn && symbol.space != StateSpace::kShared;
    if (is_linked) index = linked_.try_emplace(name, index).first->second;
    if (index == std::ssize(module_.symbols)) {
      // Until a definition comes, nothing says what it holds.
      symbol.unknown_initial = symbol.unknown_initial || (is_linked && linkage == Linkage::kExtern);
      module_.symbols.push_back(std::move(symbol));
    } else if (linkage != Linkage::kExtern && module_.symbols[index].initial.empty()) {
      module_.symbols[index] = std::move(symbol);
    }
    scopes_.DeclareSymbol(name, index);
    Declared(name);
    return index;
  }

  void ReadRegisterName(RegisterType type) {
    if (scopes_.depth() == 1) Lack(in_, "registers outside a function");
    const std::string_view name = TakeName(in_);
    if (in_.TakeIf("<")) {
      scopes_.DeclareRegisters(name, ReadSmallCount(), type);
      in_.Expect(">");
      Declared(Cat(name, "<"));
    } else {
      scopes_.DeclareRegister(name, type);
      Declared(name);
    }
  }

  void ReadVariables(Linkage linkage) {
    const Declaration declaration = ReadDeclaration(in_);
    do {
      if (declaration.in_registers) {
        ReadRegisterName(declaration.register_type());
      } else {
        ReadSymbol(declaration, linkage);
      }
    } while (in_.TakeIf(","));
    in_.Expect(";");
  }

  int ReadRegisterParameter(const Declaration& declaration) {
    const std::string_view name = TakeName(in_);
    if (function_.is_kernel) in_.Fail("a kernel's parameters are in .param");
    scopes_.DeclareRegister(name, declaration.register_type());
    const Operand found = scopes_.Find(name, function_, *module_.pool);
    if (found.kind != Operand::kRegister) Lack(in_, "parameters in vector or 128-bit registers");
    module_.symbols.emplace_back(declaration.element).in_register = found.index;
    return static_cast<int>(module_.symbols.size()) - 1;
  }

  std::vector<int> ReadParameters() {
    std::vector<int> parameters;
    if (!in_.TakeIf("(")) return parameters;
    while (in_.Until(")")) {
      if (!parameters.empty()) in_.Expect(",");
      if (!StartsDeclaration(in_.Peek())) in_.FailExpecting("'.param'");
      const Declaration declaration = ReadDeclaration(in_);
      if (declaration.element.space != StateSpace::kParam)
        in_.Fail("a parameter is in .param or .reg");
      parameters.push_back(declaration.in_registers ? ReadRegisterParameter(declaration)
                                                    : ReadSymbol(declaration, Linkage::kOwn));
    }
    return parameters;
  }

  void ReadFunctionDirective() {
    const std::string_view directive = in_.Take();
    if (directive == ".pragma") SkipPast(";");
    // The launch's grid then counts clusters.
    if (directive == ".blocksareclusters") Lack(in_, directive);
    while (IsNumber(in_.Peek()) || in_.Peek() == kWarpSizeName) {
      const int number = ReadSmallCount();
      if (directive == ".reqntid") function_.required_threads.push_back(number);
      if (directive == ".maxntid") function_.most_threads.push_back(number);
      if (directive == ".reqnctapercluster") function_.required_cluster.push_back(number);
      in_.TakeIf(",");
    }
  }

  void ReadFunction() {
    function_ = {.is_kernel = in_.Take() == ".entry", .unit = unit_};
    source_ = {};
    if (in_.TakeIf(".attribute")) in_.SkipBrackets("(", ")");
    scopes_.Open();
    function_.results = ReadParameters();
    function_.name = TakeName(in_);
    function_.parameters = ReadParameters();
    declared_.clear();
    while (IsDotted(in_.Peek())) ReadFunctionDirective();
    const bool has_body = !in_.TakeIf(";");
    if (has_body) ReadScope();
    scopes_.Close(function_);
    Declared(function_.name);
    if (!has_body) return;
    module_.functions_by_name[function_.name].push_back(module_.functions.size());
    module_.functions.push_back(std::move(function_));
  }

  void ReadScope() {
    if (scopes_.depth() > kMaxScopeDepth)
      Lack(in_, Cat("room for this scope; they nest at most ", kMaxScopeDepth, " deep"));
    in_.Expect("{");
    scopes_.Open();
    while (in_.Until("}")) {
      const std::string_view word = in_.Peek();
      const size_t begin = in_.offset();
      const size_t instructions = function_.instructions.size();
      if (IsName(word) || (word == "@" && !AtDwarfLine())) {
        ReadLabelOrInstruction();
      } else if (word == "{") {
        ReadScope();
      } else if (!in_.TakeIf(";") && !ReadDirective()) {
        FailExpecting("an instruction or a directive");
      }
      if (function_.instructions.size() == instructions) EndPiece(begin);
    }
    scopes_.Close(function_);
  }

  void ReadLabel(std::string_view name) {
    Label label{static_cast<int>(function_.instructions.size())};
    Declared(name);
    if (in_.Peek() == ".callprototype" || in_.Peek() == ".calltargets") SkipPast(";");
    if (in_.TakeIf(".branchtargets")) {
      label.targets = operands_.ReadBranchTargets();
      in_.Expect(";");
    }
    if (!scopes_.DefineLabel(name, label, function_))
      in_.Fail(Cat("the label ", Quoted(name), " is defined twice"));
  }

  void ReadLabelOrInstruction() {
    const size_t begin = in_.offset();
    Instruction instruction{.line = in_.line(), .source = source_};
    if (in_.TakeIf("@")) instruction.guard = operands_.ReadGuard();
    const std::string_view word = TakeName(in_);
    if (instruction.guard.empty() && in_.TakeIf(":")) {
      ReadLabel(word);
      return;
    }
    opcode_ = word;
    if (word == "ld") instruction.unused_bytes = unused_bytes_;
    unused_bytes_ = 0;
    while (IsDotted(in_.Peek())) opcode_ += in_.Take();
    instruction.opcode = module_.pool->Keep(opcode_);
    instruction.operands = operands_.ReadOperands(word);
    in_.Expect(";");
    instruction.text = {begin, in_.taken_end()};
    function_.instructions.push_back(instruction);
  }

  Scanner in_;
  Module module_;
  Scopes scopes_;
  Function function_;
  OperandReader operands_{in_, scopes_, module_, function_};
  SourcePosition source_;
  uint32_t unused_bytes_ = 0;  // For the next instruction.
  std::string opcode_;         // Kept for its capacity.
  std::vector<std::string_view> declared_;
  absl::flat_hash_map<std::string_view, int> linked_;
  std::vector<std::pair<std::string, std::string>> aliases_;  // Each before its function.
  int unit_ = -1;
};

}  // namespace

absl::StatusOr<Module> ReadModule(std::string_view text) {
  if (text.size() > INT32_MAX)
    return absl::UnimplementedError("the emulator lacks room for PTX over 2 GiB");
  return Reader(text).Read();
}

}  // namespace warpsmith::ptx
