// PTX for TMA copies. Thread 0 issues each one, and all threads wait for it.

#include "absl/strings/str_join.h"
#include "generators/emit/launches.h"
#include "generators/emit/ptx_writer.h"

namespace warpsmith {
namespace {

// As "[map, {x, y}]".
std::string Box(PtxWriter& writer, const Statement& copy) {
  std::vector<std::string> coordinates;
  for (const Index& index : copy.coordinates) {
    const std::string varying = index.dynamic() ? writer.IndexRegister(index) : "0";
    writer.Line("add.s32 ", coordinates.emplace_back(writer.Temporary(32)), ", ", varying, ", ",
                index.offset);
  }
  const std::string map = writer.Temporary(64);
  writer.Line("mov.u64 ", map, ", tensor", copy.tensor);
  writer.Line("cvta.param.u64 ", map, ", ", map);
  return Cat("[", map, ", {", absl::StrJoin(coordinates, ", "), "}]");
}

// Bounded by time, so that a lost arrival is a fault and not a stuck GPU.
void Wait(PtxWriter& writer, const std::string& barrier) {
  const std::string start = writer.Temporary(64);
  const std::string waited = writer.Temporary(64);
  const std::string flag = writer.Temporary(1);
  const std::string again = writer.NewLabel();
  const std::string done = writer.NewLabel();
  writer.Line("mov.u64 ", start, ", %globaltimer");
  writer.Label(again);
  writer.Line("mbarrier.try_wait.parity.shared::cta.b64 ", flag, ", ", barrier, ", 0");
  writer.Line("@", flag, " bra ", done);
  writer.Line("mov.u64 ", waited, ", %globaltimer");
  writer.Line("sub.u64 ", waited, ", ", waited, ", ", start);
  writer.Line("setp.lt.u64 ", flag, ", ", waited, ", ", kTmaWaitNanoseconds);
  writer.Line("@", flag, " bra ", again);
  writer.Line("trap");
  writer.Label(done);
}

}  // namespace

void EmitPtxTma(PtxWriter& writer, const Statement& statement) {
  const bool load = statement.kind == Statement::kTmaLoad;
  const std::string tile = Cat("[tile", statement.tile, "]");
  const std::string barrier = Cat("[barrier", statement.tile, "]");
  const std::string copy = Cat("cp.async.bulk.tensor.", statement.coordinates.size(), "d");
  const std::string leader = writer.Temporary(1);
  const std::string issued = writer.NewLabel();
  writer.Line("setp.eq.u32 ", leader, ", %thread, 0");
  if (load) writer.Line("@", leader, " mbarrier.init.shared::cta.b64 ", barrier, ", 1");
  writer.Line("fence.proxy.async.shared::cta");
  writer.Line("bar.sync 0");
  writer.Line("@!", leader, " bra ", issued);
  const std::string box = Box(writer, statement);
  if (load) {
    writer.Line("mbarrier.arrive.expect_tx.shared::cta.b64 _, ", barrier, ", ",
                writer.program().tiles[statement.tile].bytes);
    writer.Line(copy, ".shared::cluster.global.mbarrier::complete_tx::bytes ", tile, ", ", box,
                ", ", barrier);
    writer.Label(issued);
    Wait(writer, barrier);
  } else {
    writer.Line(copy, ".global.shared::cta.bulk_group ", box, ", ", tile);
    writer.Line("cp.async.bulk.commit_group");
    writer.Line("cp.async.bulk.wait_group 0");
    writer.Label(issued);
    writer.Line("bar.sync 0");
  }
}

}  // namespace warpsmith
