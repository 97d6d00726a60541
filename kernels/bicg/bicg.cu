// The two products of a step of BiCG: q += A * p, and s += transpose(A) * r.
// A is row-major and m by n.
//
// A block takes BAND rows of a strip of columns, TILE rows at a time.

#include "../common/vector.cuh"

// Fused, each element is read once for both. Otherwise half of the blocks
// compute each product, with fewer registers and barriers.
#pragma tune param(FUSED: false, true)
constexpr bool FUSED = true;
#pragma tune param(THREADS_X: 16, 32, 64) param(THREADS_Y: pow2(1, 16))
constexpr int THREADS_X = 32;
constexpr int THREADS_Y = 4;
#pragma tune param(WIDTH: pow2(1, 8))
constexpr int WIDTH = 1;
#pragma tune param(BAND: pow2(64, 1024)) param(TILE: 16, 32, 64)
constexpr int BAND = 128;
constexpr int TILE = 32;
// Whether a block sums its parts of s in shared memory, to need fewer atomics.
#pragma tune param(COMBINE: false, true) restrict(!COMBINE || THREADS_Y > 1)
constexpr bool COMBINE = false;
#pragma tune param(UNROLL: 1, 4, 16) restrict(UNROLL * THREADS_Y <= TILE)
constexpr int UNROLL = 1;

constexpr int THREADS = THREADS_X * THREADS_Y;
#pragma tune restrict(THREADS >= 32 && THREADS * WIDTH <= 4096)

#pragma tune kernel(bicg) \
    problem(m, n: (device.is_cpu ? 1101 : 8201, device.is_cpu ? 604 : 8188))
#pragma tune block(THREADS_X, THREADS_Y)
#pragma tune grid(ceil_div(n, THREADS_X * WIDTH), ceil_div(m, BAND), FUSED ? 1 : 2)
#pragma tune args(a[m * n], p[n], r[m], q[m] = 0, s[n] = 0)
#pragma tune bytes(4 * m * n) reference(bicg_reference, "reference.cpp")
__global__ void __launch_bounds__(THREADS)
    bicg(int m, int n, const float *__restrict__ a, const float *__restrict__ p,
         const float *__restrict__ r, float *q, float *s) {
  __shared__ float parts_q[TILE][THREADS_X + 1];
  __shared__ Vector<WIDTH> parts_s[THREADS_Y][THREADS_X];
  const bool does_q = FUSED || blockIdx.z == 0, does_s = FUSED || !does_q;
  const int x = threadIdx.x, y = threadIdx.y;
  const int column = (blockIdx.x * THREADS_X + x) * WIDTH;
  const int first = blockIdx.y * BAND, end = min(m, first + BAND);
  const auto from_p = Vector<WIDTH>::load(p + column, n - column);
  Vector<WIDTH> sums = {};

  for (int top = first; top < end; top += TILE) {
    const int rows = min(TILE, end - top);
#pragma unroll UNROLL
    for (int i = y; i < rows; i += THREADS_Y) {
      const auto from_a =
          Vector<WIDTH>::load(a + (size_t)(top + i) * n + column, n - column);
      const float from_r = does_s ? r[top + i] : 0.0f;
      float part = 0;
#pragma unroll
      for (int lane = 0; lane < WIDTH; ++lane) {
        part += from_a[lane] * from_p[lane];
        sums[lane] += from_a[lane] * from_r;
      }
      if (does_q)
        parts_q[i][x] = part;
    }
    if (!does_q)
      continue;
    __syncthreads();
    for (int i = y * THREADS_X + x; i < rows; i += THREADS) {
      float sum = 0;
      for (int j = 0; j < THREADS_X; ++j)
        sum += parts_q[i][j];
      atomicAdd(q + top + i, sum);
    }
    __syncthreads();
  }
  if (!does_s)
    return;

  if (COMBINE) {
    parts_s[y][x] = sums;
    __syncthreads();
    if (y > 0)
      return;
    for (int i = 1; i < THREADS_Y; ++i)
#pragma unroll
      for (int lane = 0; lane < WIDTH; ++lane)
        sums[lane] += parts_s[i][x][lane];
  }
#pragma unroll
  for (int lane = 0; lane < WIDTH; ++lane)
    if (column + lane < n)
      atomicAdd(s + column + lane, sums[lane]);
}
