// One box of 4 KiB goes from one tensor to another.
struct alignas(64) TensorMap {
  unsigned long long opaque[16];
};

__global__ void tma_copy(const TensorMap* from, const TensorMap* to) {
  __shared__ __attribute__((aligned(128))) unsigned char box[4096];
  __shared__ unsigned long long arrived;
  if (threadIdx.x != 0) return;
  const unsigned tile = __cvta_generic_to_shared(box), barrier = __cvta_generic_to_shared(&arrived);
  asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(barrier) : "memory");
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "r"(4096) : "memory");
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {0, 0}], [%2];"
               ::"r"(tile), "l"(from), "r"(barrier) : "memory");
  for (unsigned done = 0; !done;) {
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
                 : "=r"(done) : "r"(barrier) : "memory");
  }
  asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {0, 0}], [%1];" ::"l"(to), "r"(tile) : "memory");
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
}
