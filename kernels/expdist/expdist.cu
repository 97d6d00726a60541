// Adds to *total the overlap of two clouds of uncertain points: the sum over
// all pairs of exp(-distance² / (variance_a + variance_b)). A point is x, y, z
// and its variance.

#include "../common/sum.cuh"

#pragma tune param(THREADS_X: pow2(32, 256)) param(THREADS_Y: pow2(1, 8))
constexpr int THREADS_X = 32;
constexpr int THREADS_Y = 4;
// A thread pairs POINTS_A points of a with POINTS_B points of each tile of b.
#pragma tune param(POINTS_A: 1 to 4, 8) param(POINTS_B: pow2(1, 16))
constexpr int POINTS_A = 1;
constexpr int POINTS_B = 4;
#pragma tune param(STAGE: false, true)
constexpr bool STAGE = false;
#pragma tune param(UNROLL: pow2(1, 16)) restrict(UNROLL <= POINTS_B)
constexpr int UNROLL = 1;
// Blocks that share the tiles of b.
#pragma tune param(SPLIT: pow2(1, 64))
constexpr int SPLIT = 8;

constexpr int THREADS = THREADS_X * THREADS_Y;
constexpr int TILE = THREADS_Y * POINTS_B;

#pragma tune kernel(expdist) \
    problem(m, n: (device.is_cpu ? 1101 : 20011, device.is_cpu ? 907 : 19997))
#pragma tune block(THREADS_X, THREADS_Y) grid(ceil_div(m, THREADS_X * POINTS_A), SPLIT)
#pragma tune args(a[m] = random(0.1, 1), b[n] = random(0.1, 1), total[1] = 0)
#pragma tune flops(12 * m * n)
#pragma tune reference(expdist_reference, "reference.cpp") tolerance(2e-6)
__global__ void __launch_bounds__(THREADS)
    expdist(int m, int n, const float4 *__restrict__ a,
            const float4 *__restrict__ b, double *total) {
  __shared__ float4 staged[TILE];
  const int first = blockIdx.x * THREADS_X * POINTS_A + threadIdx.x;
  const int t = threadIdx.y * THREADS_X + threadIdx.x;
  float4 own[POINTS_A];
#pragma unroll
  for (int i = 0; i < POINTS_A; ++i)
    own[i] = a[min(first + i * THREADS_X, m - 1)];

  // Floats sum one tile's few terms, and a double sums the tiles.
  double sum = 0;
  for (int start = blockIdx.y * TILE; start < n; start += SPLIT * TILE) {
    const int count = min(TILE, n - start);
    if (STAGE) {
      __syncthreads();
      for (int j = t; j < count; j += THREADS)
        staged[j] = b[start + j];
      __syncthreads();
    }
    float part = 0;
#pragma unroll UNROLL
    for (int j = threadIdx.y; j < count; j += THREADS_Y) {
      const float4 other = STAGE ? staged[j] : b[start + j];
#pragma unroll
      for (int i = 0; i < POINTS_A; ++i) {
        const float x = other.x - own[i].x, y = other.y - own[i].y,
                    z = other.z - own[i].z;
        if (first + i * THREADS_X < m)
          part += expf(-(x * x + y * y + z * z) / (other.w + own[i].w));
      }
    }
    sum += part;
  }

  sum = block_sum<THREADS>(sum);
  if (t == 0)
    atomicAdd(total, sum);
}
