// The functions that a cubin leaves to the driver.

#include "oracles/machine/print.h"
#include "oracles/sass_emulator/execute/step.h"
#include "oracles/sass_emulator/opcodes/opcode.h"
#include "support/text.h"

namespace warpsmith::oracles::sass {

void CallDriver(Step& step, std::string_view name) {
  constexpr std::string_view kCopy = "__cuda_syscall_cp_async_bulk";
  if (name.starts_with(kCopy) && name.ends_with("cast")) {
    RunCopyOfDriver(step, name.substr(kCopy.size()));
  } else if (name == "__assertfail") {
    step.Fault(Cat("an assertion fails in thread ", step.thread(step.first_lane()).id));
  } else if (name == "vprintf") {
    const Pairs formats = step.ReadSlotPair(SlotOf(4, false));
    const Pairs arguments = step.ReadSlotPair(SlotOf(6, false));
    const auto unmoved = [&](uint64_t address) { return step.cluster.choices.Unmoved(address); };
    for (const int lane : LanesOf{step.active}) {
      const MachineThread thread = step.thread(lane);
      AddPrinted(thread, HasRoom(thread.machine.report.printed)
                             ? FormatPrinted(thread, formats[lane], arguments[lane], unmoved)
                             : std::nullopt);
    }
    // Its result is the number of its arguments.
    Register<Words>& result = step.warp.registers[SlotOf(4, false)];
    result.open |= step.active;
  } else {
    step.Lacks(Cat("the driver's function ", name));
  }
}

}  // namespace warpsmith::oracles::sass
