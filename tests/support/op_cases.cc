#include "tests/support/op_cases.h"

#include <set>

#include "generators/emit/launches.h"
#include "generators/inputs.h"
#include "ir/op_table.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "oracles/compare.h"
#include "oracles/subject.h"
#include "tests/support/support.h"

namespace warpsmith {
namespace {

constexpr int kOpsInCase = 64;
constexpr int kSlot = 8;  // Bytes of output for each op.

Operand Loaded(Program& program, Type type) {
  const Operand value{program.AddVariable(type == Type::kPred ? Type::kS16 : type)};
  program.body.push_back({.kind = Statement::kLoad,
                          .target = value,
                          .index = {program.input_bytes},
                          .width = SizeOf(program.Of(value).type)});
  program.input_bytes += kSlot;
  if (type != Type::kPred) return value;
  const Operand predicate{program.AddVariable(type)};
  program.body.push_back({.op = OpTable::Get().Find("setp.lt.s16"),
                          .target = predicate,
                          .sources = {value, Operand::Constant(0)}});
  return predicate;
}

void AddOp(Program& program, const Op& op, int style, Random& random) {
  Statement apply{.op = &op, .style = style};
  for (int i = 0; i < op.arity(); ++i) {
    apply.sources.push_back(i == op.literal_operand ? Operand::Constant(random.Below(256))
                                                    : Loaded(program, op.operands[i]));
  }
  Operand result = apply.target = {program.AddVariable(op.result)};
  program.body.push_back(apply);
  if (op.result == Type::kPred) {
    result = {program.AddVariable(Type::kU32)};
    program.body.push_back({.op = OpTable::Get().Find("selp.u32"),
                            .target = result,
                            .sources = {Operand::Constant(1), Operand::Constant(0), apply.target}});
  }
  program.body.push_back({.kind = Statement::kStore,
                          .sources = {result},
                          .index = {program.output_bytes},
                          .space = Space::kOutput,
                          .width = SizeOf(program.Of(result).type)});
  program.output_bytes += kSlot;
}

// The op whose result goes to that slot.
std::string OpAt(const Program& program, int slot) {
  std::string name;
  for (const Statement& statement : program.body) {
    // A selp of constants only makes a predicate storable.
    if (statement.op != nullptr && !statement.sources[0].is_constant()) {
      name = Cat(statement.op->name, " style ", statement.style);
    }
    if (statement.kind == Statement::kStore && statement.index.offset == slot * kSlot) break;
  }
  return name;
}

}  // namespace

std::vector<Trial> EverySpelling() {
  Random random(1);
  std::vector<Trial> trials;
  int count = 0;
  for (const Op& op : OpTable::Get().all()) {
    for (int style = 0; op.generated && style < std::max<int>(static_cast<int>(op.cuda.size()), 1);
         ++style) {
      if (count++ % kOpsInCase == 0)
        trials.emplace_back().test.program = {.threads = 256, .input_bytes = 0, .output_bytes = 0};
      AddOp(trials.back().test.program, op, style, random);
    }
  }
  for (Trial& trial : trials) {
    Program& program = trial.test.program;
    program.input_bytes = RoundUp(program.input_bytes, 16);
    program.output_bytes = RoundUp(program.output_bytes, 16);
    trial.test.inputs = {GenerateInputs(program, random), GenerateInputs(program, random)};
    EXPECT_EQ(Verify(trial.test), absl::OkStatus());
    trial.expected = Must(ExpectedResults(trial.test));
  }
  return trials;
}

std::vector<std::string> WrongSpellings(const Testbed& testbed, const std::vector<Trial>& trials,
                                        const Build& build) {
  std::vector<std::string> wrong;
  for (const Trial& trial : trials) {
    const Program& program = trial.test.program;
    const Observation seen =
        Must(testbed.Observe(EmitModule(std::array{&program}, build.route, build.arch), build,
                             LaunchesOf(trial.test, 0)));
    if (!seen.compiled.ok()) wrong.push_back(seen.compiled.log);
    std::set<int> slots;
    for (size_t set = 0; set < seen.results.size(); ++set) {
      const RunResult& result = seen.results[set];
      if (result.outcome != RunResult::kOk) {
        wrong.push_back(result.message);
        continue;
      }
      for (const BytePlace place : WrongBytes(trial.expected[set], result.buffers)) {
        const int slot = static_cast<int>(place.byte % program.output_bytes / kSlot);
        if (slots.insert(slot).second)
          wrong.push_back(
              Cat(OpAt(program, slot), ": ", Describe(trial.expected[set], result.buffers, place)));
      }
    }
  }
  return wrong;
}

}  // namespace warpsmith
