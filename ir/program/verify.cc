#include "ir/program/verify.h"

#include <algorithm>
#include <bit>

#include "ir/ops/hiding.h"
#include "ir/program/features.h"
#include "ir/program/tile_rules.h"
#include "ir/program/verify_sharing.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::ir {
namespace {

class Verifier {
 public:
  Verifier(const Program& program, const Build& build)
      : program_(program), build_(build), sharing_(program, build) {}

  absl::Status Run() {
    RETURN_IF_ERROR(CheckDeclarations());
    return CheckBlock(program_.body, {});
  }

  int current_statement() const { return statement_number_; }

 private:
  struct Context {
    int depth = 0;
    int loops = 0;
    int64_t repeats = 1;
    Company company = Company::kBlock;
  };

  bool IsVariable(int number) const {
    return number >= 0 && number < std::ssize(program_.variables);
  }

  absl::Status CheckDeclarations() const {
    RETURN_IF_ERROR(Require(program_.threads >= 1 && program_.threads <= kMaxThreads,
                            "a kernel has 1 to 1024 threads"));
    for (const int bytes : {program_.input_bytes, program_.output_bytes}) {
      RETURN_IF_ERROR(Require(bytes >= 16 && bytes <= kMaxRecordBytes && bytes % 16 == 0,
                              "a record is a multiple of 16 bytes, from 16 to 4096"));
    }
    RETURN_IF_ERROR(Require(program_.variables.size() <= kMaxVariables,
                            "a kernel has at most 20000 variables"));
    for (const Variable& variable : program_.variables) RETURN_IF_ERROR(CheckVariable(variable));
    return sharing_.CheckDeclarations();
  }

  static absl::Status CheckVariable(const Variable& variable) {
    RETURN_IF_ERROR(Require(variable.size >= 1 && variable.size <= kMaxElements,
                            "a variable has 1 to 256 elements"));
    if (variable.type != VariableType(variable.type)) {
      return BadInput("no variable has the type ", Name(variable.type), "; use ",
                      Name(VariableType(variable.type)));
    }
    switch (variable.role) {
      case Variable::kRegister: return absl::OkStatus();
      case Variable::kLocal: return Require(variable.type != Type::kPred, "a pred cannot be local");
      case Variable::kThreadId:
      case Variable::kBlockId:
        return Require(variable.type == Type::kU32 && variable.size == 1,
                       "a thread or block id is one u32");
      case Variable::kParameter:
        return Require(variable.size == 1 &&
                           Bits(variable.type) >= (IsFloat(variable.type) ? 32 : 16) &&
                           Lanes(variable.type) == 1,
                       "a parameter is one f32, f64 or integer of 16 bits or more");
    }
    return absl::OkStatus();
  }

  absl::Status CheckIndex(const Index& index) const {
    if (!index.dynamic())
      return Require(index.count == 1 && index.step == 0, "a constant index has no step");
    RETURN_IF_ERROR(Require(IsVariable(index.variable), "unknown variable"));
    const Variable& variable = program_.variables[index.variable];
    RETURN_IF_ERROR(
        Require(variable.size == 1 && IsInteger(variable.type) && Bits(variable.type) == 32,
                "a run-time index is one 32-bit integer"));
    return Require(index.count >= 1 && index.count <= kMaxElements && index.step >= 1 &&
                       index.step <= kMaxRecordBytes,
                   "a run-time index has 1 to 256 values and a step of 1 to 4096");
  }

  // With `bits` 0, the variable may have any width but a pred's.
  absl::Status CheckView(const Operand& view, const std::vector<int>& shape, int elements,
                         int bits) const {
    RETURN_IF_ERROR(Require(IsVariable(view.variable), "a variable is needed here"));
    const Variable& variable = program_.Of(view);
    if (bits == 0 ? variable.type == Type::kPred : Bits(variable.type) != bits) {
      return BadInput("a variable of type ", Name(variable.type), " has the wrong width here");
    }
    RETURN_IF_ERROR(Require(view.strides.empty() || view.strides.size() == shape.size(),
                            "a view has one stride for each dimension of the shape"));
    RETURN_IF_ERROR(Require(
        std::ranges::all_of(view.strides, [](int s) { return std::abs(s) <= kMaxElements; }),
        "a stride is at most 256"));
    for (int step = 0; step < elements; ++step) {
      const int element = ElementAt(view, shape, step);
      RETURN_IF_ERROR(Require(
          element >= 0 && element + view.start.highest() - view.start.offset < variable.size,
          "a view reaches past its variable"));
    }
    return absl::OkStatus();
  }

  absl::Status CheckTarget(const Statement& statement, const Operand& target, int bits) const {
    const int elements = statement.elements();
    RETURN_IF_ERROR(CheckView(target, statement.shape(), elements, bits));
    RETURN_IF_ERROR(
        Require(program_.Of(target).writable(), "a parameter or thread id is read-only"));
    if (elements == 1) return absl::OkStatus();
    RETURN_IF_ERROR(
        Require(statement.Is<ApplyStmt>() || (!target.strides.empty() && target.strides[0] != 0),
                "a load or recast writes each element once"));
    // Otherwise one element's result could change the guard or the index of the next.
    bool steers_itself = statement.guard && statement.guard->predicate.variable == target.variable;
    ForEachIndex(statement,
                 [&](const Index& index) { steers_itself |= index.variable == target.variable; });
    return Require(!steers_itself, "a statement over a shape writes its own guard or index");
  }

  absl::Status CheckApply(const Statement& statement, const ApplyStmt& apply) const {
    const Op& op = *apply.op;
    if (!op.generated && !IsOneOf(op.group, {Group::kCast, Group::kLow}) && !IsHiding(op))
      return BadInput(op.name, " has no exact meaning in every build, so programs may not use it");
    const Build build = statement.style == kInlinePtxStyle || statement.style == kHiddenStepsStyle
                            ? build_.At(Level::kO3, kPtxLanguage)
                            : build_;
    if (!op.BuildsWith(build)) {
      return BadInput(
          op.name, " needs ",
          op.needs == Capability::kNoInstruction ? "the cuda route" : Requirement(op.needs));
    }
    if (apply.sources.size() != op.operands.size())
      return BadInput(op.name, " takes ", op.arity(), " operands");
    for (int i = 0; i < op.arity(); ++i) {
      const Operand& source = apply.sources[i];
      const int bits = i == op.literal_operand ? 8 : Bits(op.operands[i]);
      if (source.is_constant()) {
        if (source.constant > LowMask(bits))
          return BadInput("operand ", i + 1, " is wider than ", bits, " bits");
      } else {
        RETURN_IF_ERROR(Require(i != op.literal_operand, "this operand must be a constant"));
        RETURN_IF_ERROR(CheckView(source, apply.shape, apply.elements(), bits));
      }
    }
    return CheckTarget(statement, apply.target, Bits(op.result));
  }

  absl::Status CheckRecast(const Statement& statement, const RecastStmt& recast) const {
    const auto& [shape, target, source] = recast;
    RETURN_IF_ERROR(Require(shape.size() == 1, kRecastRule));
    RETURN_IF_ERROR(CheckTarget(statement, target, 0));
    RETURN_IF_ERROR(CheckView(source, shape, 1, 0));
    RETURN_IF_ERROR(Require(source.variable != target.variable, "a recast needs two variables"));
    RETURN_IF_ERROR(
        Require(shape[0] * Bits(program_.Of(target).type) % Bits(program_.Of(source).type) == 0,
                "a recast covers whole source elements"));
    return CheckView(source, shape, program_.RecastSources(recast), 0);
  }

  absl::Status CheckAccess(const Statement& statement, const AccessStmt& access) const {
    const bool load = statement.Is<LoadStmt>();
    RETURN_IF_ERROR(
        Require(access.shape.size() <= 1, "a load or store has one view of at most one dimension"));
    RETURN_IF_ERROR(load ? CheckTarget(statement, access.registers, 0)
                         : CheckView(access.registers, access.shape, access.elements(), 0));
    const Space space = access.address.space;
    int room = load ? program_.input_bytes : program_.output_bytes;
    if (space == Space::kTile) {
      room = program_.tiles[access.address.number].slice;
    } else {
      RETURN_IF_ERROR(
          Require(load != (space == Space::kOutput) && space != Space::kTensor,
                  "inputs are read-only, outputs write-only, and tensors for copies and atomics"));
    }
    const int width = access.width;
    const int bytes = program_.AccessBytes(access);
    const bool may_be_wide = space == Space::kOutput && build_.Has(Capability::kWideForms);
    RETURN_IF_ERROR(Require(
        std::has_single_bit(static_cast<unsigned>(width)) && width <= (may_be_wide ? 32 : 16) &&
            width >= SizeOf(program_.Of(access.registers).type) && bytes % width == 0,
        "an access is 1, 2, 4, 8 or 16 bytes of whole elements, and divides the view; "
        "a store to `out` may be 32 with sm_100 and isa=8.8"));
    return CheckPlace(access.address.at, width, bytes, room);
  }

  static absl::Status CheckPlace(const Index& at, int width, int bytes, int64_t room) {
    RETURN_IF_ERROR(Require(at.offset % width == 0 && at.step % width == 0 && room % width == 0,
                            "misaligned access"));
    return Require(at.offset >= 0 && at.highest() + bytes <= room,
                   "an access reaches past its record or slice");
  }

  absl::Status CheckFragment(const Operand& view, const Fragment& fragment) const {
    return CheckView(view, {fragment.count}, fragment.count, Bits(fragment.type));
  }

  absl::Status CheckCollectiveOperands(const CollectiveStmt& statement) const {
    const Collective& collective = *statement.collective;
    const Instruction& instruction = collective.instruction;
    if (statement.sources.size() != instruction.operands.size())
      return BadInput(collective.name, " takes ", instruction.operands.size(), " operands");
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      const Operand& source = statement.sources[i];
      if (instruction.operands[i].count == 0) {
        RETURN_IF_ERROR(Require(source.is_constant(), "this operand must be a constant"));
        continue;
      }
      RETURN_IF_ERROR(collective.kind == Collective::kShuffle && i == 1 && source.is_constant()
                          ? Require(source.constant < kWarpSize, "a lane is 0 to 31")
                          : CheckFragment(source, instruction.operands[i]));
    }
    if (collective.is_of_tile()) RETURN_IF_ERROR(CheckTileCollective(program_, statement));
    if (instruction.result.count == 0) return absl::OkStatus();
    const Operand& target = statement.target;
    RETURN_IF_ERROR(CheckFragment(target, instruction.result));
    return Require(program_.Of(target).writable() && !target.start.dynamic() &&
                       (instruction.result.count == 1 ||
                        FragmentElement(target, 0) != FragmentElement(target, 1)),
                   "a collective writes each element once, at a constant index");
  }

  absl::Status CheckAtomic(const AtomicStmt& atomic) const {
    RETURN_IF_ERROR(CheckView(atomic.value, {}, 1, 0));
    const Type type = program_.Of(atomic.value).type;
    RETURN_IF_ERROR(
        Require(IsInteger(type) && Bits(type) >= 32 && Commutes(atomic.reduction, type),
                "an atomic is the add, min, max, and, or or xor of a 32- or 64-bit integer"));
    const MemoryAddress& to = atomic.address;
    if (to.space == Space::kTile)
      return CheckPlace(to.at, SizeOf(type), SizeOf(type), program_.tiles[to.number].slice);
    RETURN_IF_ERROR(
        Require(to.space == Space::kTensor && program_.tensors[to.number].home == Tensor::kNoMap,
                "an atomic goes to a tile or a buffer"));
    return CheckPlace(to.at, SizeOf(type), SizeOf(type), program_.tensors[to.number].shape.bytes());
  }

  absl::Status CheckNested(const Statement& statement, Context context) {
    if (const auto* branch = statement.As<SwitchStmt>()) {
      const Index& selector = branch->selector;
      RETURN_IF_ERROR(Require(!statement.guard && selector.dynamic() && selector.offset == 0 &&
                                  selector.step == 1 && selector.count == std::ssize(branch->cases),
                              "a switch on v%N has N cases and no guard"));
    } else if (const auto* loop = statement.As<LoopStmt>()) {
      RETURN_IF_ERROR(
          Require(!statement.guard && loop->trips.offset >= 0, "a loop has a count and no guard"));
      if (loop->counter) RETURN_IF_ERROR(CheckTarget(statement, *loop->counter, 32));
      ++context.loops;
    } else if (const auto* call = statement.As<CallStmt>()) {
      const auto reaches_out = [](const Statement& inner) {
        return inner.tile() != nullptr || inner.tensor() != nullptr ||
               inner.Is<CollectiveStmt, ExitStmt>();
      };
      RETURN_IF_ERROR(
          Require(!AnyStatement(call->body, reaches_out),
                  "a call holds no exit, and nothing that uses a tile, a tensor or other threads"));
      context.loops = 0;
    }
    RETURN_IF_ERROR(Require(!statement.guard || !statement.Is<IfStmt>(), "an if takes no guard"));
    if (const Index* repeats = statement.repeats())
      context.repeats *= std::max(repeats->highest(), 1);
    context.company = CompanyInside(program_, statement, context.company);
    ++context.depth;
    RETURN_IF_ERROR(Require(context.depth <= kMaxNesting, "blocks nest at most 32 deep"));
    RETURN_IF_ERROR(
        Require(context.repeats <= kMaxWork, "loops repeat at most 1048576 times in all"));
    for (const Block& block : statement.blocks()) RETURN_IF_ERROR(CheckBlock(block, context));
    return absl::OkStatus();
  }

  absl::Status CheckCommon(const Statement& statement, const Context& context) {
    RETURN_IF_ERROR(
        Require(statement.shape().size() <= 3 &&
                    std::ranges::all_of(statement.shape(),
                                        [](int n) { return n >= 1 && n <= kMaxElements; }) &&
                    statement.elements() <= kMaxElements,
                "a shape has at most 3 dimensions and 256 elements"));
    work_ += context.repeats * statement.elements();
    RETURN_IF_ERROR(Require(work_ <= kMaxWork, "a thread computes at most 1048576 elements"));
    absl::Status indices;
    ForEachIndex(statement, [&](const Index& index) { indices.Update(CheckIndex(index)); });
    RETURN_IF_ERROR(indices);
    const Guard* condition = statement.condition();
    return condition != nullptr ? CheckView(condition->predicate, {}, 1, 1) : absl::OkStatus();
  }

  absl::Status CheckStatement(const Statement& statement, Context context) {
    const int number = ++statement_number_;
    if (may_have_exited_) context.company = Company::kUnknown;
    RETURN_IF_ERROR(CheckCommon(statement, context));
    RETURN_IF_ERROR(sharing_.CheckStatement(statement, context.company));
    RETURN_IF_ERROR(CheckKind(statement, context));
    absl::Status races = sharing_.CheckRaces(statement, context.company);
    if (!races.ok()) statement_number_ = number;
    return races;
  }

  absl::Status CheckKind(const Statement& statement, const Context& context) {
    if (const auto* apply = statement.As<ApplyStmt>()) return CheckApply(statement, *apply);
    if (const auto* recast = statement.As<RecastStmt>()) return CheckRecast(statement, *recast);
    if (const auto* access = statement.As<AccessStmt>()) return CheckAccess(statement, *access);
    if (const auto* atomic = statement.As<AtomicStmt>()) return CheckAtomic(*atomic);
    if (const auto* one = statement.As<CollectiveStmt>()) return CheckCollectiveOperands(*one);
    if (statement.Is<JumpStmt>()) {
      RETURN_IF_ERROR(Require(context.loops > 0, "break or continue outside a loop"));
      return Require(context.loops >= LoopsLeft(statement), "there is no outer loop");
    }
    if (!statement.Is<ExitStmt>()) return CheckNested(statement, context);
    may_have_exited_ = true;
    return absl::OkStatus();
  }

  absl::Status CheckBlock(const Block& block, const Context& context) {
    for (const Statement& statement : block) RETURN_IF_ERROR(CheckStatement(statement, context));
    return absl::OkStatus();
  }

  const Program& program_;
  const Build& build_;
  SharingVerifier sharing_;
  bool may_have_exited_ = false;
  int64_t work_ = 0;
  int statement_number_ = -1;
};

absl::Status CheckInputs(const Program& program, const InputSet& inputs) {
  const auto whole = [&](const Bytes& record) { return std::ssize(record) == program.input_bytes; };
  if (std::ssize(inputs.records) != program.all_threads() ||
      !std::ranges::all_of(inputs.records, whole)) {
    return BadInput("it needs ", program.all_threads(), " thread records of ", program.input_bytes,
                    " bytes");
  }
  size_t next = 0;
  for (const Variable& variable : program.variables) {
    if (variable.role != Variable::kParameter) continue;
    RETURN_IF_ERROR(Require(
        next < inputs.parameters.size() && inputs.parameters[next] <= LowMask(Bits(variable.type)),
        "a parameter has no value, or one too wide"));
    ++next;
  }
  RETURN_IF_ERROR(Require(next == inputs.parameters.size(),
                          "it has more values than the kernel has parameters"));
  return Require(std::ranges::equal(inputs.tensors, program.tensors,
                                    [](const Bytes& bytes, const Tensor& tensor) {
                                      return std::ssize(bytes) == tensor.shape.bytes();
                                    }),
                 "it needs the bytes of each tensor");
}

}  // namespace

absl::Status Verify(const Program& program, const Build& build, int* statement_at_fault) {
  Verifier verifier(program, build);
  absl::Status status = verifier.Run();
  if (statement_at_fault != nullptr)
    *statement_at_fault = status.ok() ? -1 : verifier.current_statement();
  RETURN_IF_ERROR(status);
  if (AnyStatement(program.body, AsTileCollective)) RETURN_IF_ERROR(CheckUniformControl(program));
  const Language& language = *build.language;
  if (language.always_fuses && !build.Has(BuildOption::kFmad))
    return BadInput(language.title, " always fuses");
  if (FeaturesLackedBy(language).any())
    RETURN_IF_ERROR(CheckFeatures(FeaturesOf(program), language));
  const Statement* lacked = FindStatement(program.body, [&](const Statement& one) {
    return one.Is<CollectiveStmt>() && !language.Has(*one.As<CollectiveStmt>()->collective);
  });
  if (lacked != nullptr)
    return BadInput("the ", language.name, " route has no ",
                    lacked->As<CollectiveStmt>()->collective->name);
  return language.verify != nullptr ? language.verify(program) : absl::OkStatus();
}

absl::Status Verify(const Case& test) {
  RETURN_IF_ERROR(Verify(test.program, test.build));
  if (!test.neighbours.empty() && test.build.language->kernels_in_module == 1)
    return BadInput("on the ", test.build.language->name, " route a kernel has no neighbours");
  for (const Program& neighbour : test.neighbours) RETURN_IF_ERROR(Verify(neighbour, test.build));
  RETURN_IF_ERROR(Require(!test.inputs.empty() && test.inputs.size() <= kMaxInputSets,
                          "a case has 1 to 64 input sets"));
  for (size_t i = 0; i < test.inputs.size(); ++i) {
    RETURN_IF_ERROR(
        WithContext(CheckInputs(test.program, test.inputs[i]), Cat("input set ", i + 1)));
  }
  return absl::OkStatus();
}

}  // namespace warpsmith::ir
