// Makes the table of docs/instructions.md. tests/data/isa.tsv has a line for each instruction of
// the ISA: its name, a sample if anything is to run it, the sample's target, and why something
// lacks it.

#include <set>

#include "absl/strings/str_split.h"
#include "generators/program/generate.h"
#include "ir/ops/collectives.h"
#include "ir/ops/op_table.h"
#include "oracles/judge/reference.h"
#include "oracles/sass_emulator/decode/program.h"
#include "routes/ptx/print.h"
#include "runtime/toolchain/search.h"
#include "support/text.h"
#include "tests/testing/support.h"

namespace warpsmith::oracles {
namespace {

struct IsaRow {
  std::string section, name, sample, target, reason;
  bool generated = false;
  bool emulated = false;
  bool interpreted = false;
};

std::vector<IsaRow> ReadIsaRows() {
  std::vector<IsaRow> rows;
  std::string section;
  for (const std::string& line :
       Split(Must(ReadFile(Path(WARPSMITH_TEST_DATA) / "isa.tsv")), '\n')) {
    if (line.starts_with("# ")) section = line.substr(2);
    if (line.empty() || line.starts_with("# ")) continue;
    std::vector<std::string> fields = Split(line, '\t');
    fields.resize(4);
    rows.push_back(
        {section, fields[0], fields[1], fields[2].empty() ? "sm_100a" : fields[2], fields[3]});
  }
  return rows;
}

// Those of the tables, and those that lowering adds to random programs.
std::set<std::string> GeneratedOpcodes() {
  std::set<std::string> opcodes;
  const auto add = [&](const std::string& ptx) {
    const std::vector<std::string> lines = absl::StrSplit(ptx, absl::ByAnyChar(";\n"));
    for (const std::string& line : lines) {
      const std::vector<std::string> words =
          absl::StrSplit(line, absl::ByAnyChar(" \t{}"), absl::SkipEmpty());
      const auto opcode =
          std::ranges::find_if(words, [](const std::string& word) { return word[0] != '@'; });
      if (opcode != words.end()) opcodes.insert(*opcode);
    }
  };
  for (const ir::Op& op : ir::OpTable::Get().all()) {
    if (op.generated && op.needs != ir::Capability::kNoInstruction) add(op.ptx);
  }
  for (const ir::Collective& collective : ir::AllCollectives()) add(collective.instruction.ptx);
  for (const ir::Arch& arch : {ir::Arch{90, "a"}, ir::Arch{100, "a"}}) {
    const ir::Build build{.language = &ir::kPtxLanguage, .arch = arch, .isa = ir::kNewestIsa};
    for (uint64_t seed = 0; seed < 1000; ++seed) {
      const ir::FeatureRequest request =
          Must(ir::ParseFeatures({seed % 4 == 0 ? "tma" : "cooperation"}, arch));
      const ir::Case test = generators::GenerateCase(seed, request, build);
      add(routes::EmitReferencePtx(test.program, build, 0));
    }
  }
  return opcodes;
}

// The ISA has one name in several sections, for different types.
bool IsOfSection(const std::string& opcode, const std::string& section) {
  const bool has_half = Contains(opcode, "f16");
  const bool has_float = Contains(opcode, ".f32") || Contains(opcode, ".f64");
  if (section == "Integer arithmetic") return !has_half && !has_float;
  if (section == "Floating point") return has_float && !has_half;
  if (section == "Half precision") return has_half && !has_float;
  return section != "Mixed precision" || (has_half && has_float);
}

// Whether it starts with the name's first word, and has the others in their order.
bool IsFormOf(const std::string& opcode, const std::string& name) {
  const std::vector<std::string> words = absl::StrSplit(opcode, absl::ByAnyChar(".:"));
  const std::vector<std::string> wanted = Split(name, '.');
  auto next = words.begin();
  for (const std::string& word : wanted) {
    next = std::find(next, words.end(), word);
    if (next++ == words.end()) return false;
  }
  return words[0] == wanted[0];
}

void MarkGenerated(std::vector<IsaRow>& rows) {
  for (const std::string& opcode : GeneratedOpcodes()) {
    IsaRow* closest = nullptr;
    for (IsaRow& row : rows) {
      if (opcode[0] == row.name[0] && IsFormOf(opcode, row.name) &&
          IsOfSection(opcode, row.section) &&
          (closest == nullptr || row.name.size() > closest->name.size()))
        closest = &row;
    }
    if (closest != nullptr) closest->generated = true;
  }
}

std::string SampleKernel(size_t number, const std::string& sample) {
  std::string loads;
  std::string stores;
  for (const auto& [names, bits] : {std::pair("abcd", 32), {"xyz", 64}, {"hij", 16}}) {
    for (const char* name = names; *name != 0; ++name) {
      Append(loads, ".reg .b", bits, " ", std::string(1, *name), "; ld.volatile.global.b", bits,
             " ", std::string(1, *name), ", [out];\n");
      Append(stores, "st.volatile.global.b", bits, " [out], ", std::string(1, *name), ";\n");
    }
  }
  return Cat(".entry k", number,
             "(.param .u64 buffer) .maxnreg 64 {\n.reg .b64 out; .reg .pred p; .reg .b128 t; "
             "ld.param.u64 out, [buffer];\n",
             loads, "setp.eq.u32 p, a, 0;\n", sample, ";\n", stores,
             "@p st.global.b32 [out], 1;\nret;\n}\n");
}

void MarkRun(const std::string& target, const runtime::Compiler& compiler,
             std::vector<IsaRow>& rows) {
  const auto is_here = [&](const IsaRow& row) {
    return row.target == target && !row.sample.empty();
  };
  std::string text =
      Cat(".version 9.3\n.target ", target, "\n.address_size 64\n.func idle() { ret; }\n");
  for (size_t i = 0; i < rows.size(); ++i)
    text += is_here(rows[i]) ? SampleKernel(i, rows[i].sample) : "";
  const runtime::Compiled built = Must(compiler.Assemble(
      text, {.language = &ir::kPtxLanguage, .arch = Must(ir::ParseArch(target))}));
  ASSERT_TRUE(built.ok()) << built.log;
  sass::Loader loader(runtime::FindNvdisasm());
  const sass::Program program = Must(loader.Load(built.output));
  const ptx::Module module = Must(ptx::ReadModule(text));
  for (const runtime::CubinImage::Kernel& kernel : program.image.kernels) {
    IsaRow& row = rows[ParseUnsigned(kernel.name.substr(1)).value_or(0)];
    row.emulated =
        std::ranges::none_of(Must(DecodeKernel(module, kernel.name)).steps, [](const Step& step) {
          return step.Is<Step::Fail>() && absl::IsUnimplemented(step.As<Step::Fail>()->error);
        });
    const auto code =
        std::span(program.code)
            .subspan((program.addresses[kernel.section] - sass::kFirstInstruction) /
                         runtime::kInstructionBytes,
                     program.image.sections[kernel.section].size / runtime::kInstructionBytes);
    row.interpreted =
        std::ranges::all_of(code, [](const auto& one) { return one->meaning != nullptr; });
  }
}

std::string TableOf(const std::vector<IsaRow>& rows) {
  std::string table;
  int counted = 0;
  int64_t whole = 0;
  for (const IsaRow& row : rows) {
    const bool is_whole = row.generated && row.emulated && row.interpreted;
    EXPECT_EQ(is_whole, row.reason.empty())
        << row.name << " needs a reason just if something lacks it";
    counted += row.section != rows.back().section ? 1 : 0;
    whole += is_whole ? 1 : 0;
    if (&row == rows.data() || row.section != (&row - 1)->section)
      Append(table, "\n### ", row.section,
             "\n\n| Instruction | Generated | Emulated | Interpreted | Why not "
             "|\n|---|---|---|---|---|\n");
    Append(table, "| `", row.name, "` |");
    for (const bool holds : {row.generated, row.emulated, row.interpreted})
      table += holds ? " yes |" : " no |";
    Append(table, row.reason.empty() ? "" : " ", row.reason, " |\n");
  }
  return Cat("## The table\n\nOf ", rows.size(), " instructions, ", whole,
             " are in all three columns. That is ", 100 * whole / std::ssize(rows),
             "% of all, and ", 100 * whole / std::max<int64_t>(counted, 1), "% of the ", counted,
             " that are not\nfor textures, surfaces or several GPUs.\n", table);
}

TEST(Instructions, TheDocsSayWhatTheCodeDoes) {
  std::vector<IsaRow> rows = ReadIsaRows();
  MarkGenerated(rows);
  const routes::ToolchainCompiler compiler = RealCompiler("13.5.79");
  for (const char* target : {"sm_90a", "sm_100a", "sm_120a"}) MarkRun(target, compiler, rows);
  const std::string page = Must(ReadFile(Path(WARPSMITH_TEST_DATA) / "../../docs/instructions.md"));
  const std::string fresh = page.substr(0, page.find("## The table")) + TableOf(rows);
  if (page == fresh) return;
  const Path copy = WarpsmithBinary().parent_path() / "instructions.md";
  ASSERT_TRUE(WriteFile(copy, fresh).ok());
  ADD_FAILURE() << "docs/instructions.md is out of date; the new page is " << copy;
}

}  // namespace
}  // namespace warpsmith::oracles
