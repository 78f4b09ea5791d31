#include <bit>
#include <charconv>

#include "absl/strings/ascii.h"
#include "ir/conversion.h"
#include "ir/scanner.h"
#include "ir/status_macros.h"
#include "ir/text.h"
#include "ir/type.h"
#include "oracles/ptx/module.h"
#include "oracles/ptx/scopes.h"

namespace warpsmith::ptx {
namespace {

constexpr size_t kMaxScopeDepth = 256;
constexpr int kMaxOperandDepth = 4;
constexpr size_t kUsualOperands = 3;
constexpr int64_t kMaxSymbolBytes = int64_t{1} << 26;

std::optional<StateSpace> SpaceNamed(std::string_view word) {
  if (word == ".global") return StateSpace::kGlobal;
  if (word == ".const") return StateSpace::kConst;
  if (word == ".shared") return StateSpace::kShared;
  if (word == ".local") return StateSpace::kLocal;
  if (word == ".param") return StateSpace::kParam;
  return std::nullopt;
}

std::optional<Operand> NumberNamed(std::string_view word) {
  const auto in_base = [](std::string_view digits, int base,
                          Operand::Kind kind) -> std::optional<Operand> {
    uint64_t bits = 0;
    const auto [stop, error] = std::from_chars(digits.begin(), digits.end(), bits, base);
    if (error != std::errc() || stop != digits.end()) return std::nullopt;
    return Operand{.kind = kind, .bits = bits};
  };
  const char marker = word.size() > 2 && word[0] == '0' ? absl::ascii_tolower(word[1]) : '\0';
  if (marker == 'f' || marker == 'd')
    return in_base(word.substr(2), 16, marker == 'f' ? Operand::kFloat32 : Operand::kFloat64);
  if (word.ends_with('U')) word.remove_suffix(1);
  if (marker == 'x' || marker == 'b')
    return in_base(word.substr(2), marker == 'x' ? 16 : 2, Operand::kInteger);
  if (word.find_first_of(".eE") == std::string_view::npos)
    return in_base(word, word.starts_with('0') ? 8 : 10, Operand::kInteger);
  double value = 0;
  if (std::from_chars(word.begin(), word.end(), value).ptr != word.end()) return std::nullopt;
  return Operand{.kind = Operand::kFloat64, .bits = std::bit_cast<uint64_t>(value)};
}

class Reader {
 public:
  explicit Reader(std::string_view text) : in_(text, "_$%.") {}

  absl::StatusOr<Module> Read() {
    if (in_.Peek() != ".version") in_.FailExpecting(".version, which starts a PTX file");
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
  void Lack(std::string_view what) {
    in_.Fail(absl::UnimplementedError(Cat("the emulator lacks ", what)));
  }

  bool AtNumber() const {
    return !in_.AtEnd() && (in_.Peek() == "-" || absl::ascii_isdigit(in_.Peek()[0]));
  }

  std::string_view Name() {
    const std::string_view word = in_.Peek();
    if (word.empty() || (!absl::ascii_isalpha(word[0]) && word.find_first_of("_$%") != 0))
      in_.FailExpecting("a name");
    return in_.Take();
  }

  void SkipPast(std::string_view closer) {
    while (in_.Until(closer)) in_.Take();
  }

  void SkipBrackets() {
    in_.Expect("(");
    for (int depth = 1; depth > 0 && !in_.AtEnd();) {
      const std::string_view token = in_.Take();
      depth += (token == "(" ? 1 : 0) - (token == ")" ? 1 : 0);
    }
  }

  Operand Number() {
    const bool negative = in_.TakeIf("-");
    std::string word(in_.Take());
    const bool split_exponent = word.find_first_of("xXfFdD") == std::string::npos &&
                                (word.ends_with('e') || word.ends_with('E'));
    if (split_exponent) word += in_.Take();
    if (split_exponent) word += in_.Take();
    Operand number = NumberNamed(word).value_or(Operand{});
    if (number.kind == Operand::kName) in_.Fail(Cat(Quoted(word), " is not a number"));
    if (negative && number.kind == Operand::kInteger) number.bits = -number.bits;
    if (negative && number.kind != Operand::kInteger)
      number.bits ^= uint64_t{1} << (number.kind == Operand::kFloat32 ? 31 : 63);
    return number;
  }

  // The next token, and where it is.
  std::string_view TakeWithSpan(Span& span) {
    span = {in_.offset(), in_.offset() + in_.Peek().size()};
    return in_.Take();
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

  // Notes the text from `begin` to here as a piece, with the names declared since the last.
  void EndPiece(size_t begin) {
    module_.pieces.push_back({std::exchange(declared_, {}), {begin, in_.taken_end()}});
  }

  void ReadFileName() {
    const int line = in_.line();
    in_.Take();
    const int number = static_cast<int>(in_.TakeUnsigned(INT32_MAX));
    const std::string_view quoted = in_.Take();
    if (quoted.size() >= 2) module_.files[{unit_, number}] = quoted.substr(1, quoted.size() - 2);
    if (in_.line() == line) in_.TakeRestOfLine();
  }

  void ReadSourcePosition() {
    const int line = in_.line();
    in_.Take();
    source_.file = static_cast<int>(in_.TakeUnsigned(INT32_MAX));
    source_.line = static_cast<int>(in_.TakeUnsigned(UINT32_MAX));
    if (in_.line() == line) in_.TakeRestOfLine();
  }

  void ReadTopLevel() {
    const size_t begin = in_.offset();
    while (in_.TakeIf(".visible") || in_.TakeIf(".extern") || in_.TakeIf(".weak") ||
           in_.TakeIf(".common")) {
    }
    const std::string_view word = in_.Peek();
    if (in_.TakeIf(".version")) {
      ReadVersion();
    } else if (in_.TakeIf(".target")) {
      module_.target = TakeWithSpan(module_.target_text);
      while (in_.TakeIf(",")) in_.Take();
    } else if (in_.TakeIf(".address_size")) {
      if (in_.Take() != "64") Lack("32-bit addresses");
    } else {
      ReadPiece(word);
      EndPiece(begin);
    }
  }

  void ReadPiece(std::string_view word) {
    if (word == ".entry" || word == ".func") {
      ReadFunction();
    } else if (SpaceNamed(word)) {
      ReadVariables();
    } else if (word == ".file") {
      ReadFileName();
    } else if (in_.TakeIf(".alias")) {
      const std::string alias(Name());
      in_.Expect(",");
      aliases_.emplace_back(alias, Name());
      in_.Expect(";");
    } else if (word == ".section" || word == ".pragma") {
      SkipPast(word == ".section" ? "}" : ";");
    } else {
      in_.FailExpecting("a directive");
    }
  }

  // The state space and type that the names of one declaration share. `bytes` is one element's.
  Symbol ReadSymbolType() {
    Symbol symbol{.space = SpaceNamed(in_.Take()).value_or(StateSpace::kParam), .alignment = 0};
    int lanes = 1;
    bool pointer = false;  // After .ptr, the qualifiers describe what is pointed to.
    while (in_.Peek().starts_with('.')) {
      for (const std::string& word : Split(in_.Take().substr(1), '.')) {
        pointer = pointer || word == "ptr";
        const int alignment = word == "align" ? static_cast<int>(in_.TakeUnsigned(1 << 16)) : 0;
        if (pointer) continue;
        if (const auto type = ParseType(word)) {
          symbol.type = *type;
          symbol.bytes = int64_t{SizeOf(*type)} * lanes;
        } else if (word == "b128") {
          symbol.bytes = 16;
        } else if (word == "texref" || word == "surfref" || word == "samplerref") {
          symbol.bytes = 8;
        } else if (word == "v2" || word == "v4" || word == "v8") {
          lanes = word[1] - '0';
        } else if (word == "align") {
          symbol.alignment = alignment;
        } else if (word == "attribute") {
          SkipBrackets();
        } else {
          in_.Fail(Cat(Quoted("." + word), " is no type or qualifier of a variable"));
        }
      }
    }
    symbol.is_pointer = pointer;
    if (symbol.bytes == 0) in_.FailExpecting("a type");
    symbol.alignment = std::max<int>({symbol.alignment, static_cast<int>(symbol.bytes), 1});
    return symbol;
  }

  void ReadInitializer(int element_bytes, Symbol& symbol) {
    while (in_.ok() && in_.Peek() != ";") {
      if (in_.TakeIf("{") || in_.TakeIf("}") || in_.TakeIf(",")) continue;
      const Operand number = AtNumber() ? Number() : Operand{};
      const auto at_end = [&] {
        return in_.Peek() == "," || in_.Peek() == "}" || in_.Peek() == ";";
      };
      symbol.unknown_initial =
          symbol.unknown_initial || number.kind == Operand::kName || !at_end() || element_bytes > 8;
      while (!in_.AtEnd() && !at_end()) in_.Take();
      if (in_.AtEnd()) in_.FailExpecting("';'");
      const bool narrowed = number.kind == Operand::kFloat64 && element_bytes == 4;
      const uint64_t bits =
          narrowed ? FromDouble(Type::kF32, std::bit_cast<double>(number.bits)) : number.bits;
      std::ranges::copy(LittleEndianBytes(bits, std::min(element_bytes, 8)),
                        std::back_inserter(symbol.initial));
    }
    if (symbol.bytes == 0) symbol.bytes = std::ssize(symbol.initial);
    if (std::ssize(symbol.initial) > symbol.bytes) in_.Fail("more initial values than elements");
  }

  int ReadSymbolName(Symbol symbol) {
    const std::string_view name = Name();
    const auto element_bytes = static_cast<int>(symbol.bytes);
    symbol.name = name;
    while (in_.TakeIf("[")) {
      symbol.bytes *=
          in_.Peek() == "]" ? 0 : static_cast<int64_t>(in_.TakeUnsigned(uint64_t{1} << 36));
      if (symbol.bytes > kMaxSymbolBytes) Lack("room for variables over 64 MiB");
      symbol.bytes = std::min(symbol.bytes, kMaxSymbolBytes);
      in_.Expect("]");
    }
    if (in_.TakeIf("=")) ReadInitializer(element_bytes, symbol);
    const int index = static_cast<int>(module_.symbols.size());
    module_.symbols.push_back(std::move(symbol));
    scopes_.DeclareSymbol(name, index);
    declared_.emplace_back(name);
    return index;
  }

  void ReadVariables() {
    const Symbol shared_part = ReadSymbolType();
    do {
      ReadSymbolName(shared_part);
    } while (in_.TakeIf(","));
    in_.Expect(";");
  }

  int ReadRegisterParameter() {
    Symbol symbol = ReadSymbolType();
    const std::string_view name = Name();
    if (function_.is_kernel) in_.Fail("a kernel's parameters are in .param");
    scopes_.DeclareRegister(name, 0, Bits(symbol.type));
    const Operand found = scopes_.Find(name, function_).value_or(Operand{});
    if (found.kind != Operand::kRegister) in_.Fail(Cat(Quoted(name), " is declared twice"));
    symbol.in_register = found.index;
    module_.symbols.push_back(std::move(symbol));
    return static_cast<int>(module_.symbols.size()) - 1;
  }

  std::vector<int> ReadParameters() {
    std::vector<int> parameters;
    if (!in_.TakeIf("(")) return parameters;
    while (in_.Until(")")) {
      if (!parameters.empty()) in_.Expect(",");
      if (in_.Peek() != ".param" && in_.Peek() != ".reg") in_.FailExpecting("'.param'");
      parameters.push_back(in_.Peek() == ".reg" ? ReadRegisterParameter()
                                                : ReadSymbolName(ReadSymbolType()));
    }
    return parameters;
  }

  void ReadFunction() {
    function_ = {.is_kernel = in_.Take() == ".entry", .unit = unit_};
    if (in_.TakeIf(".attribute")) SkipBrackets();
    source_ = {};
    scopes_.Open();
    function_.results = ReadParameters();
    function_.name = Name();
    function_.parameters = ReadParameters();
    declared_.clear();
    while (in_.Peek().starts_with('.')) {
      const std::string_view directive = in_.Take();
      if (directive == ".pragma") SkipPast(";");
      while (AtNumber()) {
        const int number = static_cast<int>(in_.TakeUnsigned(1 << 30));
        if (directive == ".reqntid") function_.required_threads.push_back(number);
        if (directive == ".maxntid") function_.most_threads.push_back(number);
        if (directive == ".reqnctapercluster") function_.required_cluster.push_back(number);
        in_.TakeIf(",");
      }
    }
    const bool has_body = !in_.TakeIf(";");
    if (has_body) ReadScope();
    scopes_.Close(function_);
    declared_ = {function_.name};
    if (!has_body) return;
    module_.functions_by_name[function_.name].push_back(module_.functions.size());
    module_.functions.push_back(std::move(function_));
  }

  // `type` is as ".b32".
  void ReadRegisters(std::string_view type) {
    // These stay undeclared, so only an instruction that uses one is beyond the emulator.
    if (type.starts_with(".v") || type == ".b128") {
      SkipPast(";");
      declared_ = {".reg"};
      return;
    }
    const auto known = type.starts_with('.') ? ParseType(type.substr(1)) : std::nullopt;
    if (!known) in_.Fail(Cat(Quoted(type), " is not a register type"));
    do {
      const std::string_view name = Name();
      uint64_t count = 0;
      if (in_.TakeIf("<")) {
        count = in_.TakeUnsigned(1 << 30);
        in_.Expect(">");
      }
      scopes_.DeclareRegister(name, count, Bits(known.value_or(Type::kB32)));
      declared_.push_back(Cat(name, count > 0 ? "<" : ""));
    } while (in_.TakeIf(","));
    in_.Expect(";");
  }

  void ReadScope() {
    if (scopes_.depth() > kMaxScopeDepth)
      in_.Fail(Cat("scopes nest at most ", kMaxScopeDepth, " deep"));
    in_.Expect("{");
    scopes_.Open();
    while (in_.Until("}")) {
      const std::string_view word = in_.Peek();
      const size_t begin = in_.offset();
      const size_t instructions = function_.instructions.size();
      if (word == "{") {
        ReadScope();
      } else if (word == ".reg" || word.starts_with(".reg.")) {
        in_.Take();
        ReadRegisters(word == ".reg" ? in_.Take() : word.substr(4));
      } else if (SpaceNamed(word)) {
        ReadVariables();
      } else if (word == ".loc") {
        ReadSourcePosition();
      } else if (word == ".file") {
        ReadFileName();
      } else if (word == ".pragma") {
        SkipPast(";");
      } else if (!in_.TakeIf(";")) {
        ReadLabelOrInstruction();
      }
      if (function_.instructions.size() == instructions) EndPiece(begin);
    }
    scopes_.Close(function_);
  }

  Operand LabelOperand() { return {Operand::kLabel, scopes_.LabelNumber(Name(), function_)}; }

  void ReadLabel(std::string_view name) {
    Label label{static_cast<int>(function_.instructions.size())};
    declared_.emplace_back(name);
    if (in_.Peek() == ".callprototype" || in_.Peek() == ".calltargets") SkipPast(";");
    if (in_.TakeIf(".branchtargets")) {
      do {
        label.targets.push_back(LabelOperand());
      } while (in_.TakeIf(","));
      in_.Expect(";");
    }
    if (!scopes_.DefineLabel(name, std::move(label), function_))
      in_.Fail(Cat("the label ", Quoted(name), " is defined twice"));
  }

  void ReadLabelOrInstruction() {
    Instruction instruction{.line = in_.line(), .text = {in_.offset()}, .source = source_};
    if (in_.TakeIf("@")) instruction.guard = {ReadOperandWithSpan(kMaxOperandDepth)};
    const std::string_view word = Name();
    if (instruction.guard.empty() && in_.TakeIf(":")) {
      ReadLabel(word);
      return;
    }
    instruction.opcode = word;
    instruction.operands.reserve(kUsualOperands);
    const bool branch = word == "bra" || word.starts_with("bra.");
    while (in_.ok() && in_.Peek() != ";") {
      if (!instruction.operands.empty()) in_.Expect(",");
      const bool label = branch || (word.starts_with("brx.") && !instruction.operands.empty());
      instruction.operands.push_back(label ? LabelOperand() : ReadOperandWithSpan(0));
    }
    instruction.text.end = in_.offset() + 1;
    in_.Expect(";");
    function_.instructions.push_back(std::move(instruction));
  }

  Operand ReadOperandWithSpan(int depth) {
    const size_t begin = in_.offset();
    Operand operand = ReadOperand(depth);
    operand.text = {begin, in_.taken_end()};
    return operand;
  }

  Operand ReadList(Operand::Kind kind, std::string_view closer, int depth) {
    if (depth >= kMaxOperandDepth) in_.Fail("brackets nest too deep");
    Operand list{kind};
    while (in_.Until(closer)) {
      if (!list.items.empty()) in_.Expect(",");
      list.items.push_back(ReadOperandWithSpan(depth + 1));
    }
    return list;
  }

  Operand ReadOperand(int depth) {
    if (in_.TakeIf("[")) return ReadList(Operand::kAddress, "]", depth);
    if (in_.TakeIf("{")) return ReadList(Operand::kList, "}", depth);
    if (in_.TakeIf("(")) return ReadList(Operand::kList, ")", depth);
    if (AtNumber()) return Number();
    const bool negated = in_.TakeIf("!");
    const std::string_view name = Name();
    std::optional<Operand> known = scopes_.Find(name, function_);
    Operand operand = known ? *std::move(known) : Operand{.name = std::string(name)};
    operand.negated = negated;
    if (in_.TakeIf("+") || in_.Peek() == "-") operand.bits = Number().bits;
    if (depth == 0 && in_.TakeIf("|"))
      return {.kind = Operand::kList, .items = {operand, ReadOperand(kMaxOperandDepth)}};
    return operand;
  }

  Scanner in_;
  Module module_;
  Scopes scopes_;
  Function function_;
  SourcePosition source_;
  std::vector<std::string> declared_;
  std::vector<std::pair<std::string, std::string>> aliases_;  // Each before its function.
  int unit_ = -1;
};

}  // namespace

absl::StatusOr<Module> ReadModule(std::string_view text) { return Reader(text).Read(); }

}  // namespace warpsmith::ptx
