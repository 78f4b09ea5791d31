// CUDA C++ for TMA copies, with the protocol of ptx_tma.cc.

#include "generators/emit/cuda_writer.h"

namespace warpsmith {
namespace {

void Asm(CudaWriter& writer, const std::string& instruction, const std::string& inputs = "") {
  writer.Line("asm volatile(\"", instruction, ";\" :: ", inputs, " : \"memory\");");
}

}  // namespace

void EmitCudaTma(CudaWriter& writer, const Statement& copy) {
  const bool load = copy.kind == Statement::kTmaLoad;
  const std::string barrier = Cat("shared_address(&barrier", copy.tile, ")");
  const std::string barrier_input = Cat("\"r\"(", barrier, ")");
  const std::string opcode = Cat("cp.async.bulk.tensor.", copy.coordinates.size(), "d");
  std::string inputs =
      Cat("\"r\"(shared_address(tile", copy.tile, ")), \"l\"(&tensor", copy.tensor, ")");
  std::string box = "[%1, {";
  for (size_t i = 0; i < copy.coordinates.size(); ++i) {
    Append(inputs, ", \"r\"(", CudaWriter::IndexText(copy.coordinates[i]), ")");
    Append(box, i > 0 ? ", %" : "%", i + 2);
  }
  box += "}]";

  if (load) {
    writer.Open("if (threadIdx.x == 0) ");
    Asm(writer, "mbarrier.init.shared::cta.b64 [%0], 1", barrier_input);
    writer.Close();
  }
  Asm(writer, "fence.proxy.async.shared::cta");
  writer.Line("__syncthreads();");
  writer.Open("if (threadIdx.x == 0) ");
  if (load) {
    Asm(writer,
        Cat("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], ",
            writer.program().tiles[copy.tile].bytes),
        barrier_input);
    Asm(writer,
        Cat(opcode, ".shared::cluster.global.mbarrier::complete_tx::bytes [%0], ", box, ", [%",
            copy.coordinates.size() + 2, "]"),
        Cat(inputs, ", ", barrier_input));
  } else {
    Asm(writer, Cat(opcode, ".global.shared::cta.bulk_group ", box, ", [%0]"), inputs);
    Asm(writer, "cp.async.bulk.commit_group");
    Asm(writer, "cp.async.bulk.wait_group 0");
  }
  writer.Close();
  writer.Line(load ? Cat("wait_for(", barrier, ");") : "__syncthreads();");
}

}  // namespace warpsmith
