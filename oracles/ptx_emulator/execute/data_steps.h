// The steps that compute or move values, and never make a thread wait or jump.
#pragma once

#include <span>

#include "oracles/ptx_emulator/execute/ptx_machine.h"

namespace warpsmith::oracles {

void RunCompute(PtxMachine& machine, const Step& step, const Step::Compute& compute,
                std::span<const int> threads);
void ReadActiveMasks(PtxMachine& machine, const Step& step, const Step::ActiveMask& mask,
                     std::span<const int> threads);

void RunStep(const PtxThread& thread, const Step::Fail& fail);
void RunStep(const PtxThread& thread, const Step::Carry& sum);
void RunStep(const PtxThread& thread, const Step::Fill& fill);
void RunStep(const PtxThread& thread, const Step::Pack& pack);
void RunStep(const PtxThread& thread, const Step::Unpack& unpack);
void RunStep(const PtxThread& thread, const Step::Load& load);
void RunStep(const PtxThread& thread, const Step::Store& store);
void RunStep(const PtxThread& thread, const Step::Atomic& atomic);
void RunStep(const PtxThread& thread, const Step::CopyLocal& copy);
void RunStep(const PtxThread& thread, const Step::Print& print);
void RunStep(const PtxThread& thread, const Step::MapToBlock& query);
void RunStep(const PtxThread& thread, const Step::BlockOfAddress& query);
void RunStep(const PtxThread& thread, const Step::IsInSpace& query);

}  // namespace warpsmith::oracles
