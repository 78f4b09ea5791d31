// The steps of asynchronous work: copies, their groups and mbarriers, and tensor maps.
#pragma once

#include "oracles/ptx_emulator/execute/ptx_machine.h"

namespace warpsmith::oracles {

void RunStep(const PtxThread& thread, const Step::MbarrierUpdate& update);
void RunStep(const PtxThread& thread, const Step::AsyncCopy& copy);
void RunStep(const PtxThread& thread, const Step::BulkCopy& copy);
void RunStep(const PtxThread& thread, const Step::TensorCopy& copy);
void RunStep(const PtxThread& thread, const Step::AsyncGroup& group);
void RunStep(const PtxThread& thread, const Step::ProxyFence& fence);
void RunStep(const PtxThread& thread, const Step::MapReplace& replace);
void RunStep(const PtxThread& thread, const Step::MapRelease& release);
void RunStep(const PtxThread& thread, const Step::MapAcquire& acquire);
// For the first thread of the warp.
void PublishMap(const PtxThread& thread, const Step::MapPublish& publish);

// The mbarrier at `address`, or with `block`, at that place in another block. Null after an error.
Mbarrier* MbarrierAt(const PtxThread& thread, const Address& address, int block = -1);

}  // namespace warpsmith::oracles
