#include "oracles/judge/first_wrong.h"

#include "runtime/toolchain/search.h"
#include "support/text.h"
#include "tests/testing/fakes.h"
#include "tests/testing/support.h"

namespace warpsmith::oracles {
namespace {

using ::testing::Field;

// The real ptxas, after an edit of the PTX at every level but -O0.
class EditingPtxas : public runtime::Compiler {
 public:
  explicit EditingPtxas(PtxEdit edit) : edit_(std::move(edit)) {}
  absl::StatusOr<runtime::Compiled> CompileSource(const std::string& source,
                                                  const ir::Build& build) const override {
    return real_.CompileSource(source, build);
  }
  absl::StatusOr<runtime::Compiled> Assemble(const std::string& ptx,
                                             const ir::Build& build) const override {
    return real_.Assemble(build.level == ir::Level::kO0 ? ptx : edit_(ptx), build);
  }

 private:
  routes::ToolchainCompiler real_ = RealCompiler();
  PtxEdit edit_;
};

constexpr const char* kCountOfAMaximum = R"(var x: u32 var y: u32 var p: pred var z: u32
    load x, in[0] load y, in[4] mul.lo.u32 y, y, y max.u32 z, x, y popc.b32 z, z
    setp.lt.u32 p, x, y @p store out[0], z)";

std::optional<WrongInstruction> FirstWrongWith(const std::string& pattern,
                                               const std::string& replacement,
                                               const std::string& body = kCountOfAMaximum) {
  const ir::Case test = CaseOf(body, "0300000005000000");
  const Subject subject = Must(MakeSubject(test));
  const ir::Build build{&ir::kPtxLanguage};
  return Must(FindFirstWrong({EditingPtxas(Replacing(pattern, replacement)), subject.ptx, build,
                              subject.launches[0], subject.expected[0]},
                             runtime::FindNvdisasm(), build.At(ir::Level::kO0)));
}

TEST(FirstWrong, IsTheInstructionOfTheFaultyLineAndNotOneThatOnlyPassesItsValueOn) {
  const WrongInstruction wrong =
      FirstWrongWith("max\\.u32", "min.u32").value_or(WrongInstruction{});
  EXPECT_THAT(wrong.ptx, HasSubstr("max.u32"));
  EXPECT_THAT(wrong.sass, HasSubstr("IMNMX"));
  EXPECT_THAT(wrong.fault, HasSubstr("= 0x00000003, where the PTX gives 0x00000019"));
  EXPECT_THAT(wrong.operands,
              ::testing::Contains(Field(&WrongInstruction::Operand::from, HasSubstr("IMAD"))));
  EXPECT_THAT(wrong.code, HasSubstr(wrong.sass));
  EXPECT_THAT(wrong.good_code, HasSubstr("IMNMX"));
}

TEST(FirstWrong, NamesTheWordOfAPairThatDiffers) {
  const WrongInstruction wrong =
      FirstWrongWith("rpi", "rzi",
                     "var x: f32 var y: s64 load x, in[0] cvt.rpi.s64.f32 y, x store out[0], y")
          .value_or(WrongInstruction{});
  EXPECT_THAT(wrong.fault, HasSubstr("= 0x00000000, where the PTX gives 0x00000001"));
}

TEST(FirstWrong, NoValueIsExpectedOfALineThatOnlyNamesAnAddressOrASpecialRegister) {
  const std::string ptx = PtxKernel(
      ".shared .b32 tile; mov.u32 %r0, tile;\nmov.u32 %r1, %tid.x;\nadd.s32 %r2, %r1, 7;");
  const std::vector<std::string> lines = Split(ptx, '\n');
  const ir::Argument buffer{ir::Argument::kBuffer, Bytes(4)};
  std::string compared;
  for (const auto& [where, values] :
       ValuesOfLines(ptx, {.kernel = "k", .arguments = {buffer, buffer}}))
    compared += lines.at(where.first - 1);
  EXPECT_THAT(compared, HasSubstr("add.s32"));
  EXPECT_THAT(compared, ::testing::Not(HasSubstr("mov.u32")));
}

TEST(FirstWrong, MayBeTheComparisonThatKeepsAStoreFromRunning) {
  const WrongInstruction wrong =
      FirstWrongWith("setp\\.lt\\.u32", "setp.gt.u32").value_or(WrongInstruction{});
  EXPECT_THAT(wrong.ptx, HasSubstr("setp.lt.u32"));
  EXPECT_THAT(wrong.fault, HasSubstr("right with the opposite"));
}

TEST(FirstWrong, IsTheInstructionThatFaults) {
  const WrongInstruction wrong = FirstWrongWith("%in\\+4", "%in+6").value_or(WrongInstruction{});
  EXPECT_THAT(wrong.sass, HasSubstr("LDG"));
  EXPECT_EQ(wrong.fault, "faults");
}

TEST(FirstWrong, ThereIsNoneInRightCode) { EXPECT_FALSE(FirstWrongWith("max", "max").has_value()); }

}  // namespace
}  // namespace warpsmith::oracles
