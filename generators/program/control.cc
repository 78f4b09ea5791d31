#include "generators/program/control.h"

#include "generators/program/arithmetic/arithmetic.h"
#include "generators/program/cooperation/cooperation.h"
#include "generators/program/cooperation/tiles.h"
#include "generators/program/cooperation/tma.h"
#include "generators/program/memory.h"
#include "generators/program/operands.h"
#include "ir/ops/op_table.h"
#include "ir/program/verify.h"

namespace warpsmith::generators {
namespace {

constexpr int kMostRepeats = 40;

// A value that the block made and never read flows into an older variable, is stored, or stays
// visible (as zero on the other paths). Everything else of the block goes out of sight.
void SettleBlock(Builder& builder, int first_variable) {
  const int end = static_cast<int>(builder.program().variables.size());
  for (int variable = first_variable; variable < end; ++variable) {
    const Candidate made = builder.Describe(variable);
    if (made.used || !made.visible || builder.random().Percent(20)) continue;
    const auto older = builder.Choose([&](const Candidate& one) {
      return one.depth < builder.depth() && one.writable() && Accepts(made.type, one.type) &&
             one.size >= made.size && (one.tainted || !made.tainted);
    });
    if (!older || (made.size > 1 && !builder.Has(ir::kTensors)) || builder.random().Percent(15)) {
      StoreVariable(builder, variable);
      continue;
    }
    const ir::Operand target = RandomView(builder, *older, ShapeOf(made.size));
    builder.Add(MoveOf(made.type, target, Contiguous(variable, made.size), ShapeOf(made.size)));
  }
  for (int variable = first_variable; variable < std::ssize(builder.program().variables);
       ++variable) {
    Facts& facts = builder.facts(variable);
    facts.visible = facts.visible && !facts.used;
    facts.depth = builder.depth() - 1;
  }
}

// The index of a loop or a switch. A parameter keeps the threads of a cooperative kernel together.
ir::Index ControlIndex(Builder& builder, int count) {
  const bool together =
      (builder.Has(ir::kCooperation) || builder.Has(ir::kTma)) && builder.random().Percent(40);
  return together ? UniformIndex(builder, count) : RunTimeIndex(builder, count, 1);
}

ir::Block BlockOf(Builder& builder, const ir::Statement& control, const Scope& scope,
                  const std::function<void()>& fill) {
  const ir::Company company = scope.loops > 0
                                  ? ir::Company::kUnknown
                                  : CompanyInside(builder.program(), control, ir::Company::kBlock);
  return NestedBlock(builder, company, fill);
}

// One that adds to its last operand, as in a dot product. Few rows have one, so it need not be of
// the kernel's own.
OpChoice Accumulator(Builder& builder) {
  const ir::OpTable& table = ir::OpTable::Get();
  for (int attempt = 0; attempt < 50; ++attempt) {
    const ir::Op& op =
        builder.random().Pick(table.InRow(builder.random().Below(table.usual_rows())));
    if (op.arity() == 3 && op.ptx.empty() && op.operands[2] == op.result &&
        builder.swarm().Allows(op))
      return {&op, 2};
  }
  return {};
}

// An op that takes its own result, with operands that the loop does not change: what compilers
// unroll, hoist and put in closed form.
std::optional<ir::ApplyStmt> Recurrence(Builder& builder) {
  OpChoice choice = builder.random().Percent(40) ? Accumulator(builder) : OpChoice{};
  const ir::Operand start =
      ScalarOperand(builder, choice.op != nullptr ? choice.op->result
                                                  : builder.random().Pick(builder.swarm().types));
  const ir::Type type = builder.TypeOf(start);
  if (choice.op == nullptr)
    choice = ChooseOp(builder, type, [&](const ir::Op& op) { return Accepts(op.result, type); });
  if (choice.op == nullptr) return std::nullopt;
  ir::ApplyStmt step = ApplyTo(builder, choice, start);
  step.target = {builder.NewVariable(type, 1, ResultIsTainted(builder, step))};
  builder.Add(MoveOf(type, step.target, start));
  step.sources[choice.position] = step.target;
  return step;
}

void AddLoop(Builder& builder, Scope scope) {
  Random& random = builder.random();
  // One pass makes a block that a break leaves, as in a short-circuit condition.
  const int trips =
      std::min(random.Pick({1, 1, 2, 3, 4, 4, 5, 8, 9, 17}), kMostRepeats / scope.repeats);
  ir::LoopStmt loop{{trips}, {}};
  if (trips > 1 && !random.Percent(builder.swarm().literal_loop_percent)) {
    loop.trips = ControlIndex(builder, trips);
    loop.trips.offset = random.Below(2);
  }
  if (random.Percent(40)) loop.counter = ir::Operand{builder.NewVariable(ir::Type::kS32)};
  scope.repeats *= trips;
  if (scope.loops > 0 || builder.company == ir::Company::kUnknown || random.Percent(25))
    ++scope.loops;
  if (scope.loops > 0 && loop.trips.dynamic() && random.Percent(20)) loop.side_entry = true;
  const std::optional<ir::ApplyStmt> step =
      trips > 2 && random.Percent(45) ? Recurrence(builder) : std::nullopt;
  const int operations = random.Percent(step ? 60 : 8) ? 0 : random.Between(1, 7);
  loop.body = BlockOf(builder, {loop}, scope, [&] {
    if (step) builder.Add(*step);
    AddStatements(builder, scope, operations);
  });
  const std::optional<ir::Operand> counter = loop.counter;
  builder.Add(std::move(loop));
  // The last count is a constant only to a compiler that follows the loop.
  if (counter) builder.facts(counter->variable).used = random.Percent(70);
}

void AddJump(Builder& builder, const Scope& scope) {
  ir::Action jump = ir::ExitStmt{};
  if (scope.loops > 0 && builder.random().Percent(85)) {
    const bool breaks = builder.random().Pick({true, false});
    const ir::JumpStmt how{.outer = scope.loops > 1 && builder.random().Percent(50)};
    jump = breaks ? ir::Action(ir::BreakStmt{how}) : ir::ContinueStmt{how};
  } else if (scope.may_exit && builder.random().Percent(35)) {
    StoreUnused(builder);  // Threads that leave still report what they have.
  } else {
    return;
  }
  builder.Add(std::move(jump), Condition(builder));
}

// Ifs that each lead straight to the next, and all ask nearly the same.
void AddLadder(Builder& builder, const Scope& scope, const ir::ApplyStmt& compare, int rungs) {
  Random& random = builder.random();
  ir::IfStmt branch{{compare.target, random.Percent(35)}, {}};
  const int onward = random.Percent(70) ? 1 : 0;
  for (int arm = 0; arm < 2; ++arm) {
    branch.arms[arm] = BlockOf(builder, {branch}, scope, [&] {
      if (arm == onward && rungs > 1) {
        AddLadder(builder, scope, AddNearComparison(builder, compare), rungs - 1);
      } else {
        AddStatements(builder, scope, random.Between(arm == 0 ? 1 : 0, 2));
      }
    });
  }
  builder.Add(std::move(branch));
}

// The rest is for what is still to be stored.
bool HasRoomInRecords(Builder& builder) {
  return std::max(builder.program().input_bytes, builder.program().output_bytes) <
         ir::kMaxRecordBytes / 2;
}

}  // namespace

ir::Block NestedBlock(Builder& builder, ir::Company company, const std::function<void()>& fill) {
  const int first_variable = static_cast<int>(builder.program().variables.size());
  const ir::Company outside = std::exchange(builder.company, std::min(builder.company, company));
  builder.OpenBlock();
  fill();
  SettleBlock(builder, first_variable);
  builder.company = outside;
  return builder.CloseBlock();
}

void AddControl(Builder& builder, const Scope& scope) {
  Random& random = builder.random();
  const int kind = random.Below(10);
  if (kind < (scope.loops > 0 ? 5 : 3) && 2 * scope.repeats <= kMostRepeats) {
    AddLoop(builder, scope);
    return;
  }
  if (random.Percent(builder.swarm().ladder_percent)) {
    const int rungs = random.Pick({2, 2, 3});
    AddLadder(builder, scope, AddComparison(builder), rungs);
    return;
  }
  const int cases = kind == 3 ? random.Between(3, 5) : 2;
  ir::Statement branch;
  if (kind == 3) {
    branch.action = ir::SwitchStmt{ControlIndex(builder, cases), std::vector<ir::Block>(cases)};
  } else {
    branch.action = ir::IfStmt{Condition(builder), {}};
  }
  const int longest_of_two = builder.depth() > 0 ? 5 : builder.swarm().longest_arm;
  const int longest = cases > 2 ? 2 : longest_of_two;
  for (int i = 0; i < cases; ++i) {
    if (i > 0 && random.Percent(40)) continue;
    const auto fill = [&] { AddStatements(builder, scope, random.Between(1, longest)); };
    branch.blocks()[i] = BlockOf(builder, branch, scope, fill);
  }
  builder.Add(std::move(branch.action));
}

void AddCall(Builder& builder, const Scope& scope) {
  Random& random = builder.random();
  const std::optional<ir::Guard> guard = MaybeGuard(builder);
  ir::CallStmt call;
  call.no_inline = random.Percent(50);
  call.is_extern =
      random.Percent(builder.build.links() || builder.build.language->always_links ? 70 : 20);
  const bool was_in_call = std::exchange(builder.in_call, true);
  const std::optional<int> tile = std::exchange(builder.readable_tile, std::nullopt);
  call.body = NestedBlock(builder, ir::Company::kUnknown, [&] {
    AddStatements(builder, {.repeats = scope.repeats, .may_exit = false}, random.Between(2, 8));
  });
  builder.in_call = was_in_call;
  builder.readable_tile = tile;
  builder.Add(std::move(call), guard);
}

void AddStatements(Builder& builder, const Scope& scope, int operations) {
  Random& random = builder.random();
  const Swarm& swarm = builder.swarm();
  const bool may_nest = builder.depth() < swarm.deepest;
  for (const int goal = builder.operations() + operations;
       builder.operations() < goal && HasRoomInRecords(builder);) {
    if (builder.Has(ir::kBranches) && may_nest && random.Percent(swarm.control_percent)) {
      AddControl(builder, scope);
    } else if (builder.Has(ir::kBranches) &&
               random.Percent(scope.loops > 0 ? 8 + (8 * scope.loops) : 4)) {
      AddJump(builder, scope);
    } else if (builder.Has(ir::kCalls) && may_nest && random.Percent(7)) {
      AddCall(builder, scope);
    } else if (builder.Has(ir::kCooperation) && !builder.in_call && random.Percent(25)) {
      AddCooperation(builder, scope);
    } else if (builder.Has(ir::kTma) && builder.company == ir::Company::kBlock &&
               HasRoom(builder) && random.Percent(builder.depth() > 0 ? 12 : 3)) {
      AddAnyCopy(builder, scope);
    } else if (swarm.shape == Swarm::kBroad && random.Percent(90)) {
      AddChain(builder);
    } else if (random.Percent(swarm.lane_percent)) {
      AddLaneOp(builder);
    } else if (random.Percent(swarm.folded_percent)) {
      AddFoldedChain(builder);
    } else if (random.Percent(swarm.echo_percent)) {
      AddEcho(builder);
    } else if (random.Percent(swarm.predicate_percent)) {
      AddPredicateLogic(builder);
    } else if (builder.Has(ir::kTensors) && random.Percent(13)) {
      AddTensorOp(builder);
    } else if (builder.Has(ir::kCasts) && random.Percent(9)) {
      AddVectorCast(builder);
    } else if (builder.Has(ir::kCasts) && random.Percent(8)) {
      AddConversionChain(builder);
    } else if (builder.Has(ir::kCasts) && builder.Has(ir::kTensors) && random.Percent(3)) {
      AddBlockScaling(builder);
    } else if ((builder.Has(ir::kCasts) || builder.Has(ir::kTensors)) && random.Percent(6)) {
      AddRecast(builder);
    } else if (random.Percent(swarm.idiom_percent)) {
      AddIdiom(builder);
    } else if (builder.depth() == 0 && random.Percent(5)) {
      StoreUnused(builder);  // Ends the chains, so that one that collapses hides little.
    } else {
      AddScalarOp(builder);
    }
  }
}

}  // namespace warpsmith::generators
