// 240 configurations that launch on any GPU, and that Kernel Tuner can run too.

#pragma tune param(TILE: 16, 32, 64) param(ROWS: 1, 2, 4, 8, 16)
#define TILE 32
#define ROWS 8
#pragma tune param(PAD: 0 to 3) param(UNROLL: 1, 2, 4, 8)
#define PAD 1
#define UNROLL 1

#pragma tune kernel(transpose) problem(n: 4096) block(TILE, ROWS)
#pragma tune grid(n / TILE, n / TILE) args(a[n * n], b[n * n]) out(b)
extern "C" __global__ void transpose(int n, const float *a, float *b) {
  __shared__ float tile[TILE][TILE + PAD];
  constexpr int unroll = UNROLL;
  const int left = blockIdx.x * TILE, top = blockIdx.y * TILE, x = threadIdx.x;
#pragma unroll unroll
  for (int y = threadIdx.y; y < TILE; y += ROWS)
    tile[y][x] = a[(top + y) * n + left + x];
  __syncthreads();
#pragma unroll unroll
  for (int y = threadIdx.y; y < TILE; y += ROWS)
    b[(left + y) * n + top + x] = tile[x][y];
}
