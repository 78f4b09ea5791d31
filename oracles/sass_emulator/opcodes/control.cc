// Branches, calls and barriers.

#include "oracles/sass_emulator/execute/step.h"
#include "oracles/sass_emulator/opcodes/opcode.h"
#include "support/text.h"

namespace warpsmith::oracles::sass {
namespace {

using runtime::kInstructionBytes;

uint64_t TargetOf(const Step& step, int number) {
  return Program::AddressOf(step.cluster.current) + step.operand(number).value;
}

void Jump(Step& step, LaneMask lanes, uint64_t address) {
  if (lanes == 0) return;
  const Program& program = step.cluster.program;
  Warp& warp = step.warp;
  const uint64_t place = (address - kFirstInstruction) / kInstructionBytes;
  if (address % kInstructionBytes != 0 || place >= program.code.size()) {
    step.Fault("it jumps to an address that holds no code");
  } else if (lanes == warp.running.lanes) {
    warp.running.next = place;
  } else {
    warp.running.lanes &= ~lanes;
    warp.parked.push_back({lanes, place});
  }
}

// The lanes that stay behind run first, or else those that have just jumped.
void ChoosePath(Step& step, size_t parked_before) {
  Warp& warp = step.warp;
  if (warp.parked.size() > parked_before && step.cluster.Draw(2) == 1)
    std::swap(warp.running, warp.parked.back());
}

// Each lane to its own address.
void Scatter(Step& step, const Pairs& addresses, uint64_t base) {
  const size_t parked_before = step.warp.parked.size();
  for (LaneMask left = step.active; left != 0 && !step.failed();) {
    const uint64_t address = addresses[FirstLane(left)];
    const LaneMask lanes = left & LanesWhere([&](int lane) { return addresses[lane] == address; });
    left &= ~lanes;
    Jump(step, lanes, base + address);
  }
  ChoosePath(step, parked_before);
}

// With .U all lanes go the same way: they jump if all want to, or with .ANY if one does.
void Branch(Step& step) {
  const LaneMask all = step.warp.running.lanes;
  LaneMask lanes = step.active & (step.has(0) ? step.Predicate(0) : kAllLanes);
  if (step.in.Has("U")) lanes = (step.in.Has("ANY") ? lanes != 0 : lanes == all) ? all : 0;
  const size_t parked_before = step.warp.parked.size();
  Jump(step, lanes, TargetOf(step, 1));
  ChoosePath(step, parked_before);
}

// Asks whether the lanes of a mask are all here, and the guard holds in them.
void BranchOnConvergence(Step& step) {
  const LaneMask all = step.warp.running.lanes;
  LaneMask members = step.has(0) ? step.ReadUniform(0) : kAllLanes;
  if (step.operand(0).inverted) members = ~members;
  const bool converged = step.active == all && (members & step.warp.alive & ~all) == 0;
  if (converged == step.in.Has("CONV")) Jump(step, all, TargetOf(step, 1));
}

void BranchByRegister(Step& step) {
  Scatter(step, step.ReadPair(0), TargetOf(step, 1) + kInstructionBytes);
}
void RelativeByRegister(Step& step) {
  if (step.has(0)) step.active &= step.Predicate(0);
  Scatter(step, step.ReadPair(1), TargetOf(step, 2));
}

// The addresses that the code has read, as the interpreter numbers its instructions.
Pairs InCode(const Step& step, const Pairs& addresses) {
  return InEachLane<uint64_t>(
      [&](int lane) { return step.cluster.choices.UnmovedCode(addresses[lane]); });
}

void AbsoluteByRegister(Step& step) {
  Scatter(step, InCode(step, step.ReadPair(0)), step.operand(1).value);
}

void CallAbsolute(Step& step) {
  const Program& program = step.cluster.program;
  const Pairs addresses = InCode(step, step.ReadPair(0));
  const uint64_t symbol =
      (addresses[step.first_lane()] - Program::AddressOf(program.code.size())) / kInstructionBytes;
  if (symbol >= program.image.symbols.size()) {
    Scatter(step, addresses, 0);
    return;
  }
  CallDriver(step, program.image.symbols[symbol].name);
  constexpr Slot kReturnAddress = SlotOf(20, false);
  if (!step.failed()) Scatter(step, InCode(step, step.ReadSlotPair(kReturnAddress)), 0);
}

void LoadProgramCounter(Step& step) {
  const uint64_t address = step.cluster.choices.Moved(TargetOf(step, 1));
  step.WriteBits(0, InEachLane<uint64_t>([&](int /*lane*/) { return address; }), 64);
}

void Exit(Step& step) {
  const LaneMask lanes = step.active & (step.has(0) ? step.Predicate(0) : kAllLanes);
  step.warp.running.lanes &= ~lanes;
  step.warp.alive &= ~lanes;
  step.cluster.Settle(step.warp);
}

LaneMask& ConvergenceBarrier(const Step& step, int number) {
  return step.warp.convergence_barriers[step.operand(number).value];
}

void JoinConvergence(Step& step) { ConvergenceBarrier(step, 0) |= step.active; }

void LeaveConvergence(Step& step) {
  ConvergenceBarrier(step, 1) &= ~(step.active & (step.has(0) ? step.Predicate(0) : kAllLanes));
  step.warp.Converge();
}

void AwaitConvergence(Step& step) {
  // The others have gone on, so these have nobody to wait for.
  LaneMask& left_behind = step.warp.left_behind[step.operand(0).value];
  const LaneMask late = step.active & left_behind & ~ConvergenceBarrier(step, 0);
  left_behind &= ~late;
  if (late == step.active) return;
  step.warp.Park(step.active & ~late, LanePath::kAtConvergenceBarrier, step.operand(0).value);
  step.warp.Converge();
}

// Other lanes may now run, and pass a convergence barrier without these.
void Yield(Step& step) {
  Warp& warp = step.warp;
  warp.yielded |= step.active;
  if (warp.running.lanes == warp.alive) {
    warp.yields_while_apart = 0;
    return;
  }
  // Lanes that spin on a lock must in the end let the lane that holds it go on.
  constexpr int kYieldsOfASpin = 256;
  if (step.cluster.Draw(2) == 0 && ++warp.yields_while_apart < kYieldsOfASpin) return;
  warp.yields_while_apart = 0;
  warp.aside |= warp.running.lanes;
  step.cluster.trace.yielded = true;
  step.cluster.Sleep(warp);
  warp.Converge();
}

void SaveConvergence(Step& step) {
  step.Write(0, InEachLane([&](int /*lane*/) { return ConvergenceBarrier(step, 1); }));
  if (step.in.Has("CLEAR")) ConvergenceBarrier(step, 1) = 0;
}

void RestoreConvergence(Step& step) {
  ConvergenceBarrier(step, 0) = step.ReadUniform(1);
  step.warp.Converge();
}

void SyncWarp(Step& step) {
  Warp& warp = step.warp;
  const Words masks = step.Read(0);
  for (const int lane : LanesOf{step.active})
    warp.sync_masks[lane] = step.has(0) ? masks[lane] : kAllLanes;
  const bool is_exclusive = step.in.Has("EXCLUSIVE") || step.in.Has("COLLECTIVE");
  warp.exclusive = is_exclusive ? warp.exclusive | step.active : warp.exclusive & ~step.active;
  if (step.in.Has("COLLECTIVE")) warp.in_collective |= step.active;
  warp.Park(step.active, LanePath::kAtWarpSync);
  warp.Converge();
}

// Operands are the barrier, the threads that it counts, and the predicate of a vote.
void BlockBarrier(Step& step) {
  const Instruction& in = step.in;
  const size_t number = step.ReadUniform(0) % kBarriersOfBlock;
  Cluster::Barrier& barrier = step.cluster.barriers[step.warp.block][number];
  // A register has the count in its upper half.
  const uint32_t threads =
      step.ReadUniform(1) >> (step.operand(1).kind == Operand::kRegister ? 16 : 0);
  if (threads != 0) barrier.expected = threads;
  if (barrier.arrived != 0 && barrier.reduces != in.Has("RED"))
    step.Fault("only some warps at this barrier reduce, which makes the instruction illegal");
  if (barrier.arrived != 0 && barrier.reduces &&
      (barrier.question == Tally::kCount) != in.Has("POPC"))
    step.Fault("only some warps at this barrier count votes, which makes the instruction illegal");
  barrier.reduces = in.Has("RED");
  if (in.Has("RED")) {
    const LaneMask votes = step.Predicate(2);
    for (const int lane : LanesOf{step.active}) barrier.tally.Add({HasLane(votes, lane) ? 1U : 0U});
    if (!in.Has("POPC")) barrier.question = in.Has("AND") ? Tally::kAll : Tally::kAny;
  }
  if ((step.active & step.warp.in_collective) != 0 && !in.Has("ARV")) {
    step.warp.Park(step.active, LanePath::kAtBlockBarrier, number);
  } else {
    // Compilers bring a warp together first, as any part of one counts for all of it.
    barrier.arrived += ir::kWarpSize;
    if (step.warp.running.lanes != step.warp.alive) step.cluster.trace.may_race = true;
    if (!in.Has("ARV")) step.warp.Park(step.warp.running.lanes, LanePath::kInBlockBarrier, number);
  }
  step.cluster.Settle(step.warp);
}

void BarrierResult(Step& step) {
  step.Write(0, InEachLane([&](int /*lane*/) { return step.warp.barrier_result; }));
  step.WritePredicate(1, step.warp.barrier_result != 0 ? kAllLanes : 0);
}

void TakeRegisters(Step& step) {
  step.warp.usable_registers = step.operand(1).value;
  step.WritePredicate(0, kAllLanes);
}

// As at a block's barrier, any part of a warp counts for all of it, unless it is in a collective.
void ArriveAtCluster(Step& step) {
  Warp& warp = step.warp;
  const bool is_collective = (step.active & warp.in_collective) != 0;
  warp.at_cluster |= is_collective || step.active == 0 ? step.active : warp.alive;
  if (!is_collective && warp.running.lanes != warp.alive) step.cluster.trace.may_race = true;
  step.cluster.Settle(warp);
}

void AwaitCluster(Step& step) {
  if ((step.warp.at_cluster & step.active) != 0)
    step.warp.Park(step.active, LanePath::kAtClusterBarrier);
}

}  // namespace

// clang-format off
std::vector<Opcode> ControlOpcodes() {
  const auto nothing = [](Step& /*step*/) {};
  return {
      {"BRA", "p?t", "U ANY", Branch},
      {"BRA.DIV BRA.CONV", "i?t", "", BranchOnConvergence},
      {"BRX BRXU", "rn", "", BranchByRegister},
      {"CALL.REL", "p?t", "NOINC", Branch},
      {"CALL.REL RET.REL", "p?rt", "NOINC NODEC", RelativeByRegister},
      {"CALL.ABS", "x", "NOINC", CallAbsolute},
      {"RET.ABS", "rn", "NODEC", AbsoluteByRegister},
      {"LEPC", "rt?", "", LoadProgramCounter},
      {"EXIT", "p?", "", Exit},
      {"BPT.TRAP", "*", "", [](Step& step) { step.Fault(Cat("thread ", step.thread(step.first_lane()).id, " traps")); }},
      {"BSSY", "bt", "RECONVERGENT RELIABLE", JoinConvergence},
      {"BREAK", "p?b", "RELIABLE", LeaveConvergence},
      {"BSYNC", "b", "RECONVERGENT RELIABLE", AwaitConvergence},
      {"BMOV.32", "rb", "CLEAR", SaveConvergence},
      {"BMOV.32", "bx", "", RestoreConvergence},
      {"WARPSYNC.ALL WARPSYNC.COLLECTIVE.ALL", "r?t?", "", SyncWarp},
      {"WARPSYNC", "xt?", "EXCLUSIVE COLLECTIVE", SyncWarp},
      {"ENDCOLLECTIVE", "", "", [](Step& step) { step.warp.in_collective &= ~step.active; }},
      {"YIELD", "", "", Yield},
      {"NANOSLEEP", "*", "SYNCS WARP", [](Step& step) { step.cluster.Sleep(step.warp); }},
      {"BAR", "xx?p?", "SYNC ARV RED AND OR POPC DEFER_BLOCKING", BlockBarrier},
      {"B2R.RESULT", "rp?", "", BarrierResult},
      {"UCGABAR_ARV", "", "", ArriveAtCluster},
      {"UCGABAR_WAIT", "", "", AwaitCluster},
      // All work is done as it is issued, so there is nothing to wait for, to fence or to prefetch.
      {"NOP ERRBAR CGAERRBAR LDGDEPBAR UTMACMDFLUSH WARPGROUP.ARRIVE PREEXIT ACQBULK", "", "", nothing},
      {"PMTRIG DEPBAR WARPGROUP.DEPBAR", "*", "LE", nothing},
      {"MEMBAR", "", "ALL SC CTA SM GPU SYS VC", nothing},
      {"FENCE.VIEW.ASYNC", "", "S G T", nothing},
      {"CCTL SYNCS.CCTL UTMACCTL", "*", "E C IV IVALL PF PF1 PF2 DML2 LDCU DEEP", nothing},
      {"UTMAPF.L2 UBLKPF.L2", "*", "1D 2D 3D 4D 5D IM2COL GATHER4", nothing},
      // These move registers from one warp to another, and there are always enough.
      {"USETMAXREG.DEALLOC", "*", "CTAPOOL", nothing},
      {"USETMAXREG.TRY_ALLOC", "pn", "CTAPOOL", TakeRegisters},
  };
}
// clang-format on

}  // namespace warpsmith::oracles::sass
