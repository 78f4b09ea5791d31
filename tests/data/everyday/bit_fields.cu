struct Header { unsigned kind : 3, length : 10; char tag; int offset; };
__global__ void encode(const unsigned* in, Header* out) {
  Header h;
  h.kind = in[threadIdx.x] & 7;
  h.length = in[threadIdx.x] >> 22;
  h.tag = 'h';
  h.offset = threadIdx.x;
  out[threadIdx.x] = h;
}
