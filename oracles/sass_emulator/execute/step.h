// One instruction as a path runs it: its operands, by their numbers in the opcode's row.
//
// An open bit in any operand of a lane opens all that the instruction writes there.
#pragma once

#include <string>

#include "oracles/sass_emulator/execute/cluster.h"

namespace warpsmith::oracles::sass {

class Step {
 public:
  Step(Cluster& its_cluster, Warp& its_warp, const Instruction& instruction)
      : cluster(its_cluster), warp(its_warp), in(instruction) {}

  void Run();

  const Operand& operand(int number) const { return in.operands[number]; }
  bool has(int number) const { return operand(number).kind != Operand::kAbsent; }

  // Without its sign or its part. `offset` counts registers, as in a vector. One that is absent is
  // 0.
  Words Read(int number, int offset = 0);
  Words ReadSlot(Slot slot, int offset = 0);
  Pairs ReadPair(int number);
  Pairs ReadSlotPair(Slot slot);
  Pairs ReadBits(int number, int bits);  // 32 or 64.
  // In the first active lane.
  uint32_t ReadUniform(int number) { return Read(number)[first_lane()]; }
  // One that is absent is false.
  LaneMask Predicate(int number) { return Predicate(operand(number)); }
  LaneMask Predicate(const Operand& predicate);

  // In the active lanes. A uniform register gets the value of the first of them.
  void Write(int number, const Words& words, int offset = 0);
  void WriteBits(int number, const Pairs& values, int bits, int offset = 0);
  void WritePredicate(int number, LaneMask holds) { WritePredicate(operand(number).slot, holds); }
  void WritePredicate(Slot slot, LaneMask holds);
  // `holds` combined with that operand, by the instruction's AND, OR or XOR.
  LaneMask Combined(LaneMask holds, int number);

  // What the bits hold that nothing has written.
  uint32_t Garbage(int source, uint64_t place) const;
  int first_lane() const { return FirstLane(active); }
  MachineThread thread(int lane) const { return {cluster.machine, warp.first_thread + lane, 0}; }
  bool failed() const { return !cluster.machine.status.ok(); }
  void Fault(const std::string& what) const { thread(0).Undefined(what); }
  void Lacks(std::string_view what) const;

  Cluster& cluster;
  Warp& warp;
  const Instruction& in;
  LaneMask active = 0;  // The lanes of the path whose guard holds.
  LaneMask open = 0;

 private:
  Words ValueOf(int source);
  void Put(int target, const Words& words);

  Observer* observer_ = nullptr;  // Once the step has begun.
};

}  // namespace warpsmith::oracles::sass
