struct Particle { double mass; float x, speed; bool alive; };
__global__ void step(const Particle* in, Particle* out, float dt) {
  Particle p = in[threadIdx.x];
  if (p.alive) p.x += p.speed * dt;
  out[threadIdx.x] = p;
}
