#include "tests/testing/recorded_copies.h"

#include <sstream>

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "ir/launch/launch_text.h"
#include "support/text.h"
#include "tests/testing/support.h"

namespace warpsmith {
namespace {

// The tile, $0 bytes past a multiple of 1024, is filled from `data` before the copy $2, and goes
// back there after it.
constexpr const char* kKernel = R"(.version 8.4
.target sm_90a
.address_size 64
.visible .entry k(.param .align 64 .b8 map[128], .param .u64 data)
{
    .shared .align 1024 .b8 memory[4096];
    .shared .align 8 .b64 done;
    .reg .pred %ready; .reg .b32 %tile; .reg .b64 %map, %data;
    mov.u32 %tile, memory+$0;
    mov.u64 %map, map;
    cvta.param.u64 %map, %map;
    ld.param.u64 %data, [data];
    mbarrier.init.shared.b64 [done], 1;
    fence.proxy.async;
    mbarrier.arrive.expect_tx.shared.b64 _, [done], $1;
    cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%tile], [%data], $1, [done];
FILL:
    mbarrier.try_wait.parity.shared.b64 %ready, [done], 0;
    @!%ready bra FILL;
    $2
    cp.async.bulk.global.shared::cta.bulk_group [%data], [%tile], $1;
    cp.async.bulk.commit_group;
    cp.async.bulk.wait_group 0;
    ret;
})";

std::string CopyText(const std::string& action, const std::vector<std::string>& corner,
                     const ir::TensorShape& shape) {
  const auto offsets = corner.begin() + shape.rank();
  const std::string box = Cat("[%map, {", absl::StrJoin(corner.begin(), offsets, ", "), "}]");
  const std::string copy = Cat(".async.bulk.tensor.", shape.rank(), "d");
  if (action != "load") {
    return Cat(action == "store" ? "cp" : "cp.reduce", copy, ".global.shared::cta",
               action == "store" ? "" : "." + action, shape.im2col() ? ".im2col_no_offs" : "",
               ".bulk_group ", box, ", [%tile];");
  }
  return Cat("mbarrier.arrive.expect_tx.shared.b64 _, [done], ", shape.box_bytes(), ";\ncp", copy,
             ".shared::cluster.global", shape.im2col() ? ".im2col" : "",
             ".mbarrier::complete_tx::bytes [%tile], ", box, ", [done]",
             shape.im2col() ? Cat(", {", absl::StrJoin(offsets, corner.end(), ", "), "}") : "",
             ";\nLOAD: mbarrier.try_wait.parity.shared.b64 %ready, [done], 1; @!%ready bra LOAD;");
}

RecordedCopy ReadLine(const std::string& line) {
  std::string action;
  std::string place;
  std::string corner;
  std::string map;
  std::string answer;
  std::istringstream(line) >> action >> place >> corner >> map >> answer;
  const ir::Argument tensor = Must(ir::ParseArgument(map, 0));
  const int64_t bytes = tensor.tensor.tile_bytes();
  return {
      Cat(action, " ", place, " ", corner, " ", map),
      absl::Substitute(kKernel, place, bytes, CopyText(action, Split(corner, ','), tensor.tensor)),
      {.kernel = "k", .arguments = {tensor, Must(ir::ParseArgument(Cat("random:", bytes), 1))}},
      action == "load" ? size_t{1} : 0,
      FromHex(answer).value_or(Bytes{})};
}

}  // namespace

std::vector<RecordedCopy> RecordedCopies() {
  std::vector<RecordedCopy> copies;
  for (const std::string& line : Split(Must(ReadFile(WARPSMITH_TEST_DATA "/h100_tma.txt")), '\n')) {
    if (!line.empty() && line[0] != '#') copies.push_back(ReadLine(line));
  }
  return copies;
}

}  // namespace warpsmith
