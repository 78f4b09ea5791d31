#include "oracles/judge/first_wrong.h"

#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "oracles/judge/blame.h"
#include "oracles/sass_emulator/explore.h"
#include "runtime/cubin/disassembler.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::oracles {
namespace {

struct Listed {
  std::string cubin;  // Empty if it does not build.
  std::vector<runtime::ListedInstruction> instructions;
};

absl::StatusOr<Listed> BuildAndList(const Miscompile& failure, ir::Build build, bool with_lines,
                                    const Path& nvdisasm) {
  if (with_lines) build.Set(ir::BuildOption::kLineInfo);
  ASSIGN_OR_RETURN(runtime::Compiled compiled, failure.compiler.Assemble(failure.ptx, build));
  if (!compiled.ok()) return Listed{};
  Listed listed{std::move(compiled.output)};
  // Each unit of a linked build numbers its own lines.
  const bool is_one_unit =
      !build.links() || failure.ptx.find(".version") == failure.ptx.rfind(".version");
  if (with_lines && is_one_unit) {
    ASSIGN_OR_RETURN(listed.instructions, runtime::ListWithLines(nvdisasm, listed.cubin));
  }
  return listed;
}

std::vector<int> LinesOfPlaces(const sass::Program& program, const Listed& listed) {
  std::vector<int> lines(program.code.size());
  for (const runtime::ListedInstruction& one : listed.instructions) {
    const auto function =
        std::ranges::find(program.functions, one.function, &sass::Program::Function::name);
    if (function == program.functions.end()) continue;
    const size_t place = function->first + (one.address / runtime::kInstructionBytes);
    if (place < lines.size()) lines[place] = one.line;
  }
  return lines;
}

std::string CodeOfLine(const Listed& listed, int line) {
  std::string code;
  for (const runtime::ListedInstruction& one : listed.instructions) {
    if (one.line == line && one.text != "NOP")
      absl::StrAppendFormat(&code, "/*%04x*/ %s\n", one.address, one.text);
  }
  return code;
}

WrongInstruction Described(const Blame& blame, const sass::Program& program, int line,
                           const std::string& ptx) {
  const sass::Record& record = blame.record;
  WrongInstruction wrong{.sass = program.code[record.place]->text,
                         .place = program.PlaceText(record.place),
                         .thread = record.first_thread + blame.lane,
                         .fault = blame.fault,
                         .line = line};
  for (const sass::Contents& read : record.reads) {
    const auto writer = blame.writers.find(read.name);
    wrong.operands.push_back(
        {ContentsText(read, blame.lane),
         writer == blame.writers.end() ? "" : program.code[writer->second]->text});
  }
  const std::vector<std::string> lines = Split(ptx, '\n');
  if (line > 0 && line <= std::ssize(lines))
    wrong.ptx = std::string(absl::StripAsciiWhitespace(lines[line - 1]));
  return wrong;
}

absl::StatusOr<std::optional<WrongInstruction>> Explained(const Miscompile& failure,
                                                          const sass::Replay& replay,
                                                          const Listed& bad,
                                                          const std::optional<ir::Build>& good,
                                                          const Path& nvdisasm) {
  const std::vector<int> lines = LinesOfPlaces(replay.program, bad);
  const std::optional<Blame> blame =
      BlameInstruction(replay, failure.expected, lines, ValuesOfLines(failure.ptx, failure.launch));
  if (!blame) return std::nullopt;
  WrongInstruction wrong =
      Described(*blame, replay.program, lines[blame->record.place], failure.ptx);
  if (wrong.line == 0) return wrong;
  wrong.code = CodeOfLine(bad, wrong.line);
  if (!good) return wrong;
  ASSIGN_OR_RETURN(const Listed right, BuildAndList(failure, *good, true, nvdisasm));
  wrong.good_code = CodeOfLine(right, wrong.line);
  return wrong;
}

// Moves of an address or of a special register. ptxas also gives their lines to the constants that
// it hoists.
std::set<int> LinesThatOnlyName(const ptx::Module& module) {
  std::set<int> lines;
  for (const ptx::Function& function : module.functions) {
    for (const ptx::Instruction& one : function.instructions) {
      if (one.mnemonic() == "mov" && one.operands.size() == 2 &&
          IsOneOf(one.operands[1].kind, {ptx::Operand::kSymbol, ptx::Operand::kName}))
        lines.insert(one.line);
    }
  }
  return lines;
}

}  // namespace

LineValues ValuesOfLines(const std::string& ptx, const ir::Launch& launch) {
  // Each step keeps some 50 bytes.
  constexpr int64_t kMostKeptSteps = 4'000'000;
  constexpr uint64_t kMostRegions = 256;
  LineValues values;
  const absl::StatusOr<ptx::Module> module = ptx::ReadModule(ptx);
  absl::StatusOr<Kernel> kernel =
      module.ok() ? DecodeKernel(*module, launch.kernel, {.tags_shared_variables = false})
                  : module.status();
  if (!kernel.ok()) return values;
  kernel->takes_shortcuts = false;
  Rehearsal rehearsal{.steps = kMostKeptSteps, .values = &values};
  if (!Emulate(*kernel, launch, Strictness::kOneExecution, &rehearsal).ok()) values.clear();
  // The interpreter puts memory elsewhere, so addresses cannot be compared.
  const std::set<int> left_out = LinesThatOnlyName(*module);
  std::erase_if(values, [&](const auto& of_line) {
    return left_out.contains(of_line.first.first) ||
           std::ranges::any_of(of_line.second, [](const LineValue& value) {
             return IsOneOf(value.bits >> 32, {kSharedWindow >> 32, kLocalWindow >> 32}) ||
                    RegionAt(value.bits) < kMostRegions;
           });
  });
  return values;
}

absl::StatusOr<std::optional<WrongInstruction>> FindFirstWrong(
    const Miscompile& failure, const Path& nvdisasm, const std::optional<ir::Build>& good) {
  sass::Loader loader(nvdisasm);

  // Asking for lines may change the code, and with it the bug.
  for (const bool with_lines : {true, false}) {
    ASSIGN_OR_RETURN(const Listed bad, BuildAndList(failure, failure.build, with_lines, nvdisasm));
    const absl::StatusOr<sass::Program> program = loader.Load(bad.cubin);
    if (absl::IsUnimplemented(program.status())) continue;
    RETURN_IF_ERROR(program.status());
    const auto& kernels = program->image.kernels;
    const auto kernel =
        std::ranges::find(kernels, failure.launch.kernel, &runtime::CubinImage::Kernel::name);
    if (kernel == kernels.end()) continue;
    for (const sass::Choices& choices : sass::ChoicesThatAreTried()) {
      const sass::Replay replay{*program, *kernel, failure.launch, choices};
      if (GoesWrong(replay, failure.expected))
        return Explained(failure, replay, bad, good, nvdisasm);
    }
  }
  return std::nullopt;
}

}  // namespace warpsmith::oracles
