// The ops and instructions that CuTe DSL has its own words for.

#include <regex>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "ir/ops/op_table.h"
#include "ir/ops/rows/row.h"
#include "ir/program/style.h"
#include "ir/ws/ws_format.h"
#include "routes/cute/language.h"
#include "routes/print/spelling_table.h"
#include "support/text.h"

namespace warpsmith::routes {
namespace {

// $T and $D are the DSL's types, and $S is the signed one of $D's
// width. prelude.py has the helpers.
//
// What the DSL leaves undefined is kept out of reach: a shift past the width, a division by zero,
// and a float that its new type does not hold.
// clang-format off
constexpr auto kOps = std::to_array<ir::Spelling>({
      {"add.{s,u}{16,32,64} add.rn.{f16,bf16,f32,f64}", "$0 + $1"},
      {"sub.{s,u}{16,32,64} sub.rn.{f16,bf16,f32,f64}", "$0 - $1"},
      {"mul.lo.{s,u}{16,32,64} mul.rn.{f16,bf16,f32,f64}", "$0 * $1"},
      {"mad.lo.*", "$0 * $1 + $2"},
      {"mul.wide.*", "$0.to($D) * $1.to($D)"},
      {"div.rn.f{32,64}", "$0 / $1"},
      // Signed, these two round one way in Python and another on the device.
      {"div.u{16,32,64}", "$0 // choose($1 == like($1, 0), like($1, 1), $1)"},
      {"rem.u{16,32,64}", "$0 % choose($1 == like($1, 0), like($1, 1), $1)"},
      {"neg.s{16,32,64}", "like($0, 0) - $0"},
      {"abs.s{16,32,64}", "choose($0 < like($0, 0), like($0, 0) - $0, $0)"},
      {"min.{s,u}{16,32,64}", "choose($0 < $1, $0, $1)"},
      {"max.{s,u}{16,32,64}", "choose($0 > $1, $0, $1)"},
      {"and.{pred,b16,b32,b64}", "$0 & $1"},
      {"or.{pred,b16,b32,b64}", "$0 | $1"},
      {"xor.{pred,b16,b32,b64}", "$0 ^ $1"},
      {"not.b{16,32,64}", "$0 ^ like($0, -1)"},
      {"not.pred", "$0 ^ like($0, 1)"},
      {"shl.b{16,32,64}", "choose($1 < like($1, $N), $0 << $1.to($T), like($0, 0))"},
      {"shr.{u,b}{16,32,64}", "choose($1 < like($1, $N), $0 >> $1.to($T), like($0, 0))"},
      {"shr.s{16,32,64}", "$0 >> choose($1 < like($1, $N), $1, like($1, $N - 1)).to($T)"},
      {"setp.{eq,ne,lt,le,gt,ge}.{s,u}{16,32,64} setp.{eq,neu,lt,le,gt,ge}.{f16,bf16,f32,f64}", "$0 $C $1"},
      {"mov.*", "$0"},
      {"selp.*", "choose($2, $0, $1)"},

      // To a wider unsigned type the DSL extends a signed value with zeros, unlike C++ and numpy.
      {"cvt.{s,u}{8,16,32,64}.u{8,16,32,64} cvt.s{8,16,32,64}.s{8,16,32,64}", "$0.to($D)"},
      {"cvt.u{8,16,32,64}.s{8,16,32,64}", "$0.to($S).to($D)"},
      // To bf16 it goes by way of f32, which would round a wider integer twice.
      {"cvt.rn.{f16,f32,f64}.{s,u}{8,16,32,64} cvt.rn.bf16.{s,u}{8,16} cast.bf16.{s,u}8", "$0.to($D)"},
      {"cvt.rzi{,.sat}.{s,u}{8,16,32,64}.{f16,bf16,f32,f64} cast.{s,u}8.bf16", "to_integer($0, $D)"},
      {"cvt.{f32.f16,f64.f16,f64.f32,f32.bf16,f64.bf16} "
       "cvt.rn.{f16.f32,f32.f64,f16.f64,bf16.f32,bf16.f64,f16.bf16,bf16.f16}", "$0.to($D)"},
      {"cast.{f16,bf16,f32}.{e4m3,e5m2}", "$0.to($D)"},
      // It saturates at run time, but not when it folds a constant, and promises neither.
      {"cast.{e4m3,e5m2}.{f16,bf16,f32}", "saturated($0.to($D), $0)"},
});

// By the start of an instruction's PTX. A * stands for the rest of it.
constexpr auto kArchCalls = std::to_array<ir::Spelling>({
      {"bar.sync 0", "sync_threads()"},
      {"barrier.sync 1", "barrier(barrier_id=1)"},
      {"bar.sync 2, ", "barrier(barrier_id=2, number_of_threads=*)"},
      {"bar.warp.sync -1", "sync_warp()"},
      {"barrier.cluster.arrive", "cluster_arrive()"},
      {"barrier.cluster.wait", "cluster_wait()"},
      {"mov.u32 $d, %cluster_ctarank", "block_idx_in_cluster()"},
      {"mbarrier.init.shared::cta.b64 ", "mbarrier_init(*)"},
      {"fence.mbarrier_init", "mbarrier_init_fence()"},
      {"mbarrier.arrive.shared::cta.b64 _, ", "mbarrier_arrive(*)"},
      {"mbarrier.arrive.expect_tx.shared::cta.b64 _, ", "mbarrier_arrive_and_expect_tx(*)"},
      {"mbarrier.try_wait.parity.shared::cta.b64 $d, ", "mbarrier_try_wait(*)"},
      {"cp.async.bulk.commit_group", "cp_async_bulk_commit_group()"},
      {"cp.async.bulk.wait_group ", "cp_async_bulk_wait_group(*)"},
      {"cp.async.bulk.wait_group.read ", "cp_async_bulk_wait_group(*, read=True)"},
});

// By all of an instruction's PTX, as a regular expression. Here # marks an operand.
constexpr auto kCooperativeCalls = std::to_array<ir::Spelling>({
      {R"(shfl.sync.idx.b32 #d, #0, #1, (\d+), #2)", "cute.arch.shuffle_sync(#0, #1, mask=#2, mask_and_clamp=$1)"},
      {R"(shfl.sync.(\w+).b32 #d, #0, #1, (\d+), #2)", "cute.arch.shuffle_sync_$1(#0, #1, mask=#2, mask_and_clamp=$2)"},
      {R"(vote.sync.(\w+).*)", "cute.arch.vote_$1_sync(#0, #1)"},
      {R"(match.(\w+).*)", R"(cute.arch.match_sync(#1, #0, "$1"))"},
      {R"(redux.sync.(min|max).u32 .*)", R"(cute.arch.warp_redux_sync(#0, "u$1", #1))"},
      {R"(redux.sync.(\w+).[sub]32 .*)", R"(cute.arch.warp_redux_sync(#0, "$1", #1))"},
      {R"((?:atom|red).shared\.(\w+)\.\w+ .*)", "cute.arch.atomic_$1(address_of(#0, AddressSpace.smem), #1)"},
      {R"((?:atom|red).global\.(\w+)\.\w+ .*)", "cute.arch.atomic_$1(address_of(#0, AddressSpace.gmem), #1)"},
      {R"((?:atom|red)\.(\w+)\.\w+ .*)", "cute.arch.atomic_$1(address_of(#0, AddressSpace.generic), #1)"},
});

// Likewise, for those that are never inline PTX.
constexpr auto kAtomCalls = std::to_array<ir::Spelling>({
      {R"(ldmatrix.sync.aligned.m8n8.x(\d).shared.*)", "load_matrices(warp.LdMatrix8x8x16bOp(False, $1), #0)"},
      {R"(ldmatrix.sync.aligned.m8n8.x(\d).trans.*)", "load_matrices(warp.LdMatrix8x8x16bOp(True, $1), #0)"},
      {R"(stmatrix.sync.aligned.m8n8.x(\d).shared.*)", "store_matrices(warp.StMatrix8x8x16bOp(False, $1), #0, #1)"},
      {R"(stmatrix.sync.aligned.m8n8.x(\d).trans.*)", "store_matrices(warp.StMatrix8x8x16bOp(True, $1), #0, #1)"},
      {R"(mma.sync.aligned.m16n8k(\d+).row.col.f(\d+).f16.f16.*)", "mma(warp.MmaF16BF16Op(Float16, Float$2, (16, 8, $1)), #0, #1, #2)"},
      {R"(mma.sync.aligned.m16n8k(\d+).row.col.f32.bf16.bf16.*)", "mma(warp.MmaF16BF16Op(BFloat16, Float32, (16, 8, $1)), #0, #1, #2)"},
      {R"(mma.sync.aligned.m16n8k(\d+).row.col.f32.tf32.tf32.*)", "mma(warp.MmaTF32Op((16, 8, $1)), #0, #1, #2)"},
      {R"(mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.*)", "mma(warp.MmaFP8Op(Float8E4M3FN, Float32, (16, 8, 32)), #0, #1, #2)"},
      {R"(mma.sync.aligned.m16n8k32.row.col.f32.e5m2.e5m2.*)", "mma(warp.MmaFP8Op(Float8E5M2, Float32, (16, 8, 32)), #0, #1, #2)"},
});

// In C, for clang, which writes most of them as LLVM's intrinsics.
constexpr auto kExternOps = std::to_array<ir::Spelling>({
      {"add.{s,u}{32,64}", "$0 + $1"},
      {"sub.{s,u}{32,64}", "$0 - $1"},
      {"mul.lo.{s,u}{32,64}", "$0 * $1"},
      {"and.b{16,32,64}", "$0 & $1"},
      {"or.b{16,32,64}", "$0 | $1"},
      {"xor.b{16,32,64}", "$0 ^ $1"},
      {"min.u{16,32,64}", "$0 < $1 ? $0 : $1"},
      {"max.u{16,32,64}", "$0 > $1 ? $0 : $1"},
      {"min.s32", "(int)$0 < (int)$1 ? $0 : $1"},
      {"max.s32", "(int)$0 > (int)$1 ? $0 : $1"},
      {"abs.s32", "(int)$0 < 0 ? -$0 : $0"},
      {"shl.b{32,64}", "$1 < $N ? $0 << $1 : 0"},
      {"shr.{u,b}{32,64}", "$1 < $N ? $0 >> $1 : 0"},
      {"popc.b{32,64}", "__builtin_popcountll($0)"},
      {"clz.b32", "$0 ? __builtin_clz($0) : 32"},
      {"brev.b{32,64}", "__builtin_bitreverse$N($0)"},
      {"mul.hi.u32", "__nvvm_mulhi_ui($0, $1)"},
      {"mul.hi.s32", "__nvvm_mulhi_i($0, $1)"},
      {"mul24.lo.u32", "__nvvm_mul24_ui($0, $1)"},
      {"sad.u32", "__nvvm_sad_ui($0, $1, $2)"},
      {"prmt.b32", "__nvvm_prmt($0, $1, $2)"},
      {"selp.*", "$2 ? $0 : $1"},
});
// clang-format on

std::string WithTypes(std::string_view code, const ir::Op& op) {
  return absl::StrReplaceAll(ForAbseil(code), {{"$T", CuteType(op.type)},
                                               {"$D", CuteType(op.result)},
                                               {"$S", Cat("Int", Bits(op.result))},
                                               {"$N", Cat(Bits(op.type))},
                                               {"$C", ir::ComparisonOperator(op.outcomes)}});
}

class CallTable {
 public:
  explicit CallTable(std::span<const ir::Spelling> calls) {
    for (const auto& [form, call] : calls) calls_.emplace_back(std::string(form), call);
  }

  // Empty if no form is that of `ptx`.
  std::string Of(const std::string& ptx) const {
    const std::string marked = absl::StrReplaceAll(ptx, {{"$", "#"}});
    for (const auto& [form, call] : calls_) {
      if (std::smatch parts; std::regex_match(marked, parts, form))
        return absl::StrReplaceAll(parts.format(call), {{"#", "$"}});
    }
    return "";
  }

 private:
  std::vector<std::pair<std::regex, std::string>> calls_;
};

std::string PrefetchDescriptor(int tensor) {
  return Cat("cpasync.prefetch_descriptor(atom", tensor, ")");
}

std::string CopyWithAtom(const generators::AtomCopy& copy) {
  const ir::Statement& statement = copy.statement;
  const bool moves_data = !statement.Is<ir::TmaPrefetchStmt>();
  std::string call =
      Cat(FirstWord(statement), "(atom", *statement.tensor(), ", ", CuteType(copy.shape.element),
          ", (", absl::StrJoin(copy.shape.box, ", "), ",), (");
  for (const std::string& coordinate : copy.corner) Append(call, "Int32(", coordinate, "), ");
  Append(call, "), ", copy.tile);
  if (!copy.mbarrier.empty()) Append(call, ", tma_bar_ptr=mbarrier_at(", copy.mbarrier, ")");
  if (!copy.multicast_mask.empty()) Append(call, ", mcast_mask=Int16(", copy.multicast_mask, ")");
  if (moves_data && !copy.policy.empty()) Append(call, ", cache_policy=Int64(", copy.policy, ")");
  if (moves_data && !copy.override_map.empty()) {
    Append(call, ", tma_desc_ptr=descriptor_at(", copy.override_map, ", AddressSpace.",
           ir::CopyStyle{statement.style}.global_override ? "gmem)" : "generic)");
  }
  return call + ")";
}

}  // namespace

std::span<const std::string> CuteSpellings(const ir::Op& op) {
  static const SpellingTable table(kOps, WithTypes);
  return table.Of(op);
}

std::string CuteCall(const ir::Instruction& instruction) {
  const std::string& ptx = instruction.ptx;
  if (instruction.stays_ptx) return "";
  for (const auto& [start, call] : kArchCalls) {
    if (!ptx.starts_with(start)) continue;
    const std::string rest =
        absl::StrReplaceAll(ptx.substr(start.size()), {{"[", "mbarrier_at("}, {"]", ")"}});
    return "cute.arch." + absl::StrReplaceAll(ForAbseil(call), {{"*", rest}});
  }
  if (!instruction.atom_call.empty()) return instruction.atom_call;
  static const CallTable cooperative(kCooperativeCalls);
  static const CallTable atoms(kAtomCalls);
  // A style that asks for inline PTX takes away the words of C++.
  return (instruction.cuda.empty() ? atoms : cooperative).Of(ptx);
}

std::string_view CuteExternSpelling(const ir::Op& op, int style) {
  static const SpellingTable table(kExternOps, WithTypes);
  return table.Of(op).empty() || style == ir::kInlinePtxStyle ? std::string_view()
                                                              : table.Of(op)[0];
}

constinit const generators::TmaAtoms kCuteAtoms = {PrefetchDescriptor, CopyWithAtom};

}  // namespace warpsmith::routes
