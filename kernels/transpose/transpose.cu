// B is the transpose of A, which is row-major and m by n.
//
// A block moves one square tile. Through shared memory, both its reads and its
// writes run along rows.

#include "../common/vector.cuh"

#pragma tune param(TILE: pow2(8, 64)) param(THREADS_Y: pow2(1, 64))
constexpr int TILE = 32;
constexpr int THREADS_Y = 8;
#pragma tune param(WIDTH: 1, 2, 4)
constexpr int WIDTH = 1;
#pragma tune param(STAGE: false, true)
constexpr bool STAGE = true;
// Puts the floats of a tile's column in different banks.
#pragma tune param(PAD: 0, 1)
constexpr int PAD = 0;
// Whether a thread starts all its reads before it waits for one.
#pragma tune param(PREFETCH: false, true)
constexpr bool PREFETCH = false;
// Takes the tiles along diagonals, so that blocks which run together write to
// different memory channels.
#pragma tune param(DIAGONAL: false, true)
constexpr bool DIAGONAL = false;

constexpr int THREADS_X = TILE / WIDTH;
constexpr int ROWS = TILE / THREADS_Y;
constexpr int BATCH = PREFETCH ? ROWS : 1;
#pragma tune restrict(THREADS_Y <= TILE && THREADS_X * THREADS_Y >= 32)
#pragma tune restrict(STAGE || PAD == 0) restrict(!PREFETCH || ROWS > 1)

#pragma tune kernel(transpose) \
    problem(m, n: (device.is_cpu ? 500 : 8180, device.is_cpu ? 404 : 8204))
#pragma tune block(THREADS_X, THREADS_Y)
#pragma tune grid(ceil_div(n, TILE), ceil_div(m, TILE))
#pragma tune args(a[m * n], b[n * m]) out(b) bytes(8 * m * n)
#pragma tune reference(transpose_reference, "reference.cpp") tolerance(0)
__global__ void __launch_bounds__(THREADS_X * THREADS_Y)
    transpose(int m, int n, const float *__restrict__ a,
              float *__restrict__ b) {
  __shared__ float tile[TILE][TILE + PAD];
  const int left = blockIdx.x * TILE;
  const int top =
      (DIAGONAL ? (blockIdx.x + blockIdx.y) % gridDim.y : blockIdx.y) * TILE;
  const int x = threadIdx.x * WIDTH;

#pragma unroll 1
  for (int first = 0; first < ROWS; first += BATCH) {
    Vector<WIDTH> runs[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      const int row = top + (first + i) * THREADS_Y + threadIdx.y;
      runs[i] = Vector<WIDTH>::load(a + (size_t)row * n + left + x,
                                    row < m ? n - left - x : 0);
    }
#pragma unroll
    for (int i = 0; i < BATCH; ++i)
#pragma unroll
      for (int lane = 0; lane < WIDTH; ++lane) {
        const int y = (first + i) * THREADS_Y + threadIdx.y;
        if (STAGE)
          tile[y][x + lane] = runs[i][lane];
        else if (top + y < m && left + x + lane < n)
          b[(size_t)(left + x + lane) * m + top + y] = runs[i][lane];
      }
  }
  if (!STAGE)
    return;

  __syncthreads();
  for (int y = threadIdx.y; y < TILE && left + y < n; y += THREADS_Y) {
    Vector<WIDTH> run;
#pragma unroll
    for (int lane = 0; lane < WIDTH; ++lane)
      run[lane] = tile[x + lane][y];
    run.store(b + (size_t)(left + y) * m + top + x, m - top - x);
  }
}
