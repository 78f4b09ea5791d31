#include "tests/testing/protocols.h"

#include <numeric>

#include "absl/strings/str_replace.h"
#include "tests/testing/support.h"

namespace warpsmith {

std::string Protocol::Ptx(const std::string& from, const std::string& to) const {
  return PtxKernel(
      ".shared .align 16 .b8 s[32]; .shared .align 8 .b64 b; mov.u32 %r0, %tid.x; "
      "mov.u32 %r1, %cluster_ctarank; setp.eq.u32 %p0, %r0, 0; setp.eq.u32 %p1, %r1, 0;" +
      absl::StrReplaceAll(body, {{from, to}}));
}

ir::Launch Protocol::launch() const {
  Bytes input(16);
  std::iota(input.begin(), input.end(), 1);
  return {.kernel = "k",
          .grid = {cluster, 1, 1},
          .block = {threads, 1, 1},
          .cluster = {cluster, 1, 1},
          .arguments = {{ir::Argument::kBuffer, Bytes(4)}, {ir::Argument::kBuffer, input}}};
}

std::vector<Protocol> Protocols() {
  return {
      {"bulk load", 1, 1, R"(
        mbarrier.init.shared.b64 [b], 1; fence.proxy.async;
        mbarrier.arrive.expect_tx.shared.b64 _, [b], 16;
        cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [s], [%in], 16, [b];
        W: mbarrier.try_wait.parity.shared.b64 %p2, [b], 0; @!%p2 bra W;
        ld.shared.b32 %r2, [s+12]; st.global.b32 [%out], %r2;)",
       "0d0e0f10"},
      {"bulk store", 1, 1, R"(
        st.shared.v4.b32 [s], {7, 7, 7, 7};
        fence.proxy.async;
        cp.async.bulk.global.shared::cta.bulk_group [%in], [s], 16;
        cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;
        st.global.b32 [%out], 1;)",
       "01000000"},
      {"cp.async", 1, 1, R"(
        cp.async.ca.shared.global [s], [%in], 4, 3; cp.async.commit_group;
        cp.async.ca.shared.global [s+4], [%in], 4; cp.async.commit_group;
        cp.async.wait_group 1;
        ld.shared.b32 %r2, [s]; st.global.b32 [%out], %r2; cp.async.wait_all;)",
       "01020300"},
      {"bar.arrive", 64, 1, R"(
        setp.lt.u32 %p2, %r0, 32; @%p2 bra READ;
        st.shared.b32 [s], 9; bar.arrive 1, 64; ret;
        READ: bar.sync 1, 64;
        @%p0 ld.shared.b32 %r2, [s]; @%p0 st.global.b32 [%out], %r2;)",
       "09000000"},
      {"remote arrival", 1, 2, R"(
        mbarrier.init.shared.b64 [b], 1; barrier.cluster.arrive; barrier.cluster.wait;
        mapa.shared::cluster.u32 %r2, s, 0; mapa.shared::cluster.u32 %r3, b, 0; @%p1 bra W;
        st.shared::cluster.b32 [%r2], 5; mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%r3]; ret;
        W: mbarrier.try_wait.parity.acquire.cluster.shared.b64 %p2, [b], 0; @!%p2 bra W;
        ld.shared.b32 %r4, [s]; st.global.b32 [%out], %r4;)",
       "05000000"},
      {"copy between blocks", 1, 2, R"(
        mbarrier.init.shared.b64 [b], 1; st.shared.v4.b32 [s], {%r1, %r1, %r1, %r1};
        fence.proxy.async; barrier.cluster.arrive; barrier.cluster.wait;
        mapa.shared::cluster.u32 %r2, s+16, 0; mapa.shared::cluster.u32 %r3, b, 0;
        @!%p1 cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%r2], [s], 16, [%r3];
        @!%p1 bra END; mbarrier.arrive.expect_tx.shared.b64 _, [b], 16;
        W: mbarrier.try_wait.parity.shared.b64 %p2, [b], 0; @!%p2 bra W;
        ld.shared.b32 %r4, [s+16]; st.global.b32 [%out], %r4;
        END: barrier.cluster.arrive; barrier.cluster.wait;)",
       "01000000"},
      {"swaps", 1, 1, R"(
        atom.global.exch.b32 %r2, [%out], 3; atom.global.cas.b32 %r3, [%out], 4, 8;
        atom.global.cas.b32 %r2, [%out], 3, 6;)",
       "06000000"},
      {"warp", 32, 1, R"(
        shfl.sync.bfly.b32 %r2, %r0, 5, 31, -1; redux.sync.add.u32 %r3, %r0, -1;
        add.u32 %r2, %r2, %r3; @%p0 st.global.b32 [%out], %r2;)",
       "f5010000"},
      {"counting", 32, 2, "red.global.add.u32 [%out], 1;", "40000000"},
  };
}

Protocol ProtocolNamed(const std::string& name) {
  const std::vector<Protocol> all = Protocols();
  return all.at(std::ranges::find(all, name, &Protocol::name) - all.begin());
}

}  // namespace warpsmith
