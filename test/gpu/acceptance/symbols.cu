// A `__constant__` table, a struct by value, dynamic shared memory and a buffer
// that is updated in place.
struct Affine {
  float scale, offset;
};
__constant__ float weights[4];

#pragma tune param(BLOCK: 32, 64, 128)
#define BLOCK 32
#pragma tune kernel(weigh) problem(n: 1001) block(BLOCK) threads(n) shared(4 * BLOCK)
#pragma tune args(map = {2.0f, 0.5f}, x[n], weights[4] = i + 1) reference(weighOnHost)
__global__ void weigh(int n, Affine map, float *x) {
  extern __shared__ float staged[];
  const int i = blockIdx.x * BLOCK + threadIdx.x;
  staged[BLOCK - 1 - threadIdx.x] = i < n ? x[i] : 0;
  __syncthreads();
  if (i < n)
    x[i] = weights[i % 4] * staged[BLOCK - 1 - threadIdx.x] * map.scale + map.offset;
}

void weighOnHost(int n, Affine map, float *x) {
  for (int i = 0; i < n; ++i)
    x[i] = (i % 4 + 1) * x[i] * map.scale + map.offset;
}
