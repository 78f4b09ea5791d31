struct Slot { char state; int owner; };
__global__ void claim(const void* in, void* workspace) {
  Slot slot = static_cast<const Slot*>(in)[threadIdx.x];
  slot.owner = threadIdx.x;
  static_cast<Slot*>(workspace)[threadIdx.x] = slot;
}
