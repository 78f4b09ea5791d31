// Values that take a detour: through the stack, through a table in memory, or past an instruction
// that must change nothing. Each op declares what memory it needs, so it is safe wherever it
// stands.

#include "ir/ops/rows/row.h"

namespace warpsmith::ir {

// clang-format off
#define WARPSMITH_TABLE(space) \
  "{ ." space " .align 32 .b32 table[16] = {0x80000000, 1, 0xffffffff, 0x7f800000, 0x3f800000, 0x8001, 0xff80, 77, " \
  "0x12345678, 0, 0x7fffffff, 0xfffe0001, 255, 0x3c003c00, 0xdeadbeef, 32}; mov.u64 $q0, table; } " \
  "mov.u32 $r8, %laneid; "

std::vector<Row> DetourRows() {
  const auto row = [](std::string_view forms, std::string_view signature, std::string_view ptx,
                      Capability needs = Capability::kBase) {
    return Row{.forms = forms, .signature = signature, .ptx = ptx, .needs = needs};
  };
  return {
      row("stack.u32", "T=T,T",
          "stacksave.u64 $q0; alloca.u64 $q1, 16; st.local.u32 [$q1+4], $0; st.local.u32 [$q1+12], $1; mov.u32 $r2, %laneid; "
          "and.b32 $r0, $r2, 8; cvt.u64.u32 $q2, $r0; add.u64 $q3, $q1, $q2; ld.local.u32 $r1, [$q3+4]; stackrestore.u64 $q0; mov.b32 $d, $r1"),
      row("constant.{s,u}{8,16,32}", "u32=u32",
          WARPSMITH_TABLE("const") "and.b32 $r0, $r8, 15; mad.wide.u32 $q1, $r0, 4, $q0; ld.const.$G $r1, [$q1]; add.u32 $d, $r1, $0"),
      row("constant.b64", "u64=u64",
          WARPSMITH_TABLE("const") "and.b32 $r0, $r8, 7; mad.wide.u32 $q1, $r0, 8, $q0; ld.const.b64 $q2, [$q1]; xor.b64 $d, $q2, $0"),
      row("table.{nc,ca,cg,cs,cv}.u32", "T=T",
          WARPSMITH_TABLE("global") "and.b32 $r0, $r8, 15; mad.wide.u32 $q1, $r0, 4, $q0; prefetch.global.L2 [$q1]; "
          "ld.global.$X.u32 $r1, [$q1]; sub.u32 $d, $r1, $0"),
      row("uniform.u32", "T=T",
          WARPSMITH_TABLE("global") "cvta.global.u64 $q1, $q0; prefetchu.L1 [$q1]; ldu.global.u32 $r0, [$q0+12]; "
          "isspacep.global $p0, $q1; selp.b32 $r1, $r0, 0, $p0; xor.b32 $d, $r1, $0"),
      row("wide.{nc,ca}.u32", "T=T",
          WARPSMITH_TABLE("global") "and.b32 $r8, $r8, 1; mad.wide.u32 $q1, $r8, 32, $q0; "
          "ld.global.$X.v8.b32 {$r0, $r1, $r2, $r3, $r4, $r5, $r6, $r7}, [$q1]; mad.lo.u32 $r0, $r1, $r4, $r6; "
          "lop3.b32 $d, $r0, $r3, $0, 0x96", Capability::kWideForms),
      row("past.nanosleep.u32", "T=T", "and.b32 $r0, $0, 1; nanosleep.u32 $r0; mov.b32 $d, $0"),
      row("past.membar.u32", "T=T", "membar.cta; mov.b32 $d, $0"),
      row("past.pmevent.u32", "T=T", "pmevent 1; mov.b32 $d, $0"),
      row("past.applypriority.u32", "T=T",
          "{ .global .align 128 .b8 line[128]; applypriority.global.L2::evict_normal [line], 128; } mov.b32 $r0, $0; mov.b32 $d, $r0"),
      row("past.griddepcontrol.u32", "T=T", "griddepcontrol.wait; mov.b32 $d, $0", kSm90),
      row("past.launch_dependents.u32", "T=T", "griddepcontrol.launch_dependents; mov.b32 $d, $0", kSm90),
      row("past.getctarank.u32", "T=T",
          "{ .shared .b32 word; mov.u32 $r0, word; } getctarank.shared::cluster.u32 $r1, $r0; add.u32 $d, $r1, $0",
          Capability::kClusters),
  };
}
// clang-format on

}  // namespace warpsmith::ir
