__global__ void search(const int* sorted, int n, const int* keys, int* places) {
  int low = 0, high = n, key = keys[threadIdx.x];
  while (low < high) {
    int middle = low + (high - low) / 2;
    if (sorted[middle] < key) low = middle + 1; else high = middle;
  }
  places[threadIdx.x] = low;
}
