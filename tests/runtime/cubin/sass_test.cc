#include "runtime/cubin/sass.h"

#include <regex>
#include <set>

#include "generators/program/generate.h"
#include "oracles/judge/subject.h"
#include "runtime/cubin/cubin.h"
#include "runtime/cubin/disassembler.h"
#include "support/text.h"
#include "tests/testing/support.h"

namespace warpsmith::runtime {
namespace {

std::string CubinOf(const std::string& body, const ir::Build& build = {&ir::kPtxLanguage}) {
  return Must(RealCompiler().Assemble(PtxKernel(body), build)).output;
}

constexpr const char* kCountThenReverse =
    "ld.global.b32 %r0, [%in];\npopc.b32 %r1, %r0;\nbrev.b32 %r2, %r1;\nst.global.b32 [%out], %r2;";

TEST(Sass, AnInstructionKnowsWhatFeedsItAndWhichLineItCameFrom) {
  ir::Build build{&ir::kPtxLanguage};
  build.Set(ir::BuildOption::kLineInfo);
  const std::string cubin = CubinOf(kCountThenReverse, build);
  const CubinFunction kernel = ReadCubin(cubin).at(0);
  EXPECT_EQ(kernel.name, "k");
  std::set<std::string> facts;
  size_t at = 0;
  for (const SassInstruction& instruction : DecodeSass(kernel.code)) {
    for (const uint16_t producer : instruction.producers)
      facts.insert(Cat(SassName(producer), ">", SassName(instruction.opcode)));
    if (at < kernel.ptx_lines.size())
      facts.insert(Cat(kernel.ptx_lines[at++].substr(0, 4), "=", SassName(instruction.opcode)));
  }
  EXPECT_THAT(facts, ::testing::IsSupersetOf(
                         {"LDG>POPC", "POPC>BREV", "BREV>STG", "popc=POPC", "brev=BREV"}));
  EXPECT_FALSE(facts.contains("LDG>BREV"));
}

TEST(Sass, ADamagedCubinGivesWhatIsLeft) {
  ir::Build build{&ir::kPtxLanguage};
  build.Set(ir::BuildOption::kLineInfo);
  const std::string cubin = CubinOf(kCountThenReverse, build);
  EXPECT_TRUE(ReadCubin("no cubin").empty());
  for (size_t at = 0; at < cubin.size(); at += 3) {
    std::string damaged = cubin;
    damaged[at] = '\xff';
    for (const std::string& bytes : {damaged, cubin.substr(0, at)}) {
      for (const CubinFunction& function : ReadCubin(bytes))
        EXPECT_LE(function.ptx_lines.size(), DecodeSass(function.code).size());
    }
  }
}

// Each producer that the decoder names must have written a register that nvdisasm shows it to read.
TEST(Sass, TheDecoderAgreesWithNvdisasm) {
  const Path nvdisasm = FindDisassembler(InstalledToolchains());
  if (nvdisasm.empty()) GTEST_SKIP() << "there is no nvdisasm";
  const std::regex instruction_text(R"(\*/ +(@\S+ )?([A-Z0-9]+)([^;]*);)");
  const std::regex register_name(R"(\b(U?[RP])(\d+))");
  int producers = 0;
  int borne_out = 0;
  // However large the kernels are, it takes enough of them for the share to mean something.
  for (uint64_t seed = 0; seed < 6 || (producers <= 500 && seed < 100); ++seed) {
    const ir::Case test = generators::GenerateCase(seed, Must(ir::ParseFeatures({"no-calls"}, {})),
                                                   {&ir::kPtxLanguage});
    const std::string cubin =
        Must(RealCompiler().Assemble(routes::EmitModule(std::array{&test.program}, test.build),
                                     test.build))
            .output;
    std::vector<SassInstruction> code = DecodeSass(ReadCubin(cubin).at(0).code);
    // As Disassemble does.
    std::erase_if(code, [](const SassInstruction& one) { return SassName(one.opcode) == "NOP"; });
    const std::string text = Must(Disassemble(nvdisasm, cubin));
    std::map<std::string, std::set<uint16_t>> named_by;
    size_t at = 0;
    for (std::sregex_iterator line(text.begin(), text.end(), instruction_text);
         line != std::sregex_iterator() && at < code.size(); ++line, ++at) {
      ASSERT_NE(line->str(2).find(SassName(code[at].opcode)), std::string::npos) << line->str();
      const std::string operands = line->str(1) + line->str(3);
      std::set<uint16_t> possible;
      std::vector<std::string> names;
      for (std::sregex_iterator name(operands.begin(), operands.end(), register_name);
           name != std::sregex_iterator(); ++name) {
        possible.insert(named_by[name->str()].begin(), named_by[name->str()].end());
        const int number = std::stoi(name->str(2));
        for (int next = number;
             next == number || (name->str(1).ends_with('R') && number % 2 == 0 && next % 4 != 0);
             ++next)
          names.push_back(Cat(name->str(1), next));
      }
      for (const uint16_t producer : code[at].producers)
        borne_out += possible.contains(producer) ? 1 : 0;
      producers += static_cast<int>(code[at].producers.size());
      for (const std::string& name : names) named_by[name].insert(code[at].opcode);
    }
  }
  EXPECT_GT(producers, 500);
  EXPECT_GE(borne_out, 0.99 * producers);
}

}  // namespace
}  // namespace warpsmith::runtime
