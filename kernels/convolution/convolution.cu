// Filters an image. A thread computes ROWS rows of RUNS runs of adjacent
// points. Neighbours share inputs, which stay in registers.

#include "../common/inputs.h"
#include "shape.h"

#pragma tune param(THREADS_X: 16 to 128 by 16) param(THREADS_Y: pow2(1, 16))
constexpr int THREADS_X = 16;
constexpr int THREADS_Y = 16;
#pragma tune param(ROWS: 1 to 4) param(RUNS: 1 to 3) param(RUN: 1, 2, 4)
constexpr int ROWS = 1;
constexpr int RUNS = 1;
constexpr int RUN = 1;
// Where the input is read from: shared memory, or else the read-only cache.
#pragma tune param(STAGE: false, true) param(READ_ONLY: false, true)
constexpr bool STAGE = true;
constexpr bool READ_ONLY = false;
#pragma tune param(PAD: 0, 1) restrict(STAGE ? !READ_ONLY : PAD == 0)
constexpr int PAD = 0;
#pragma tune param(CONSTANT_FILTER: false, true)
constexpr bool CONSTANT_FILTER = true;
// Filter rows in one pass of the loop.
#pragma tune param(UNROLL: 1, 3, 15)
constexpr int UNROLL = 1;

constexpr int TILE_X = THREADS_X * RUNS * RUN, TILE_Y = THREADS_Y * ROWS;
constexpr int STAGED_X = STAGE ? TILE_X + BORDER : 1;
constexpr int STAGED_Y = STAGE ? TILE_Y + BORDER : 1;
#pragma tune restrict(THREADS_X * THREADS_Y % 32 == 0 && ROWS * RUNS * RUN <= 24)
#pragma tune restrict((STAGED_X + PAD) * STAGED_Y * sizeof(float) <= 48 << 10)

__constant__ float constant_filter[TAPS * TAPS];

#pragma tune kernel(convolution) \
    problem(width, height: (device.is_cpu ? 301 : 4093, device.is_cpu ? 203 : 4091))
#pragma tune block(THREADS_X, THREADS_Y)
#pragma tune grid(ceil_div(width, TILE_X), ceil_div(height, TILE_Y))
#pragma tune args(in[(width + BORDER) * (height + BORDER)], out[width * height])
#pragma tune args(filter[TAPS * TAPS] = NOISE(i + 99) - 0.5)
#pragma tune args(constant_filter[TAPS * TAPS] = NOISE(i + 99) - 0.5)
#pragma tune out(out) flops(2 * width * height * TAPS * TAPS)
#pragma tune reference(convolution_reference, "reference.cpp")
__global__ void __launch_bounds__(THREADS_X * THREADS_Y)
    convolution(int width, int height, const float *in, const float *filter,
                float *out) {
  __shared__ float staged[STAGED_Y][STAGED_X + PAD];
  const int left = blockIdx.x * TILE_X, top = blockIdx.y * TILE_Y;
  // Points past the edge repeat the last one, and feed no stored output.
  const auto input = [&](int y, int x) {
    const float *at = in + min(left + x, width + BORDER - 1) +
                      (size_t)min(top + y, height + BORDER - 1) * (width + BORDER);
    return READ_ONLY ? __ldg(at) : *at;
  };

  if (STAGE) {
    for (int y = threadIdx.y; y < STAGED_Y; y += THREADS_Y)
      for (int x = threadIdx.x; x < STAGED_X; x += THREADS_X)
        staged[y][x] = input(y, x);
    __syncthreads();
  }

  const float *weights = CONSTANT_FILTER ? constant_filter : filter;
  const int y = threadIdx.y * ROWS;
  for (int run = 0; run < RUNS; ++run) {
    const int x = (run * THREADS_X + threadIdx.x) * RUN;
    float sums[ROWS][RUN] = {};
#pragma unroll UNROLL
    for (int dy = 0; dy < TAPS; ++dy)
#pragma unroll
      for (int i = 0; i < ROWS; ++i) {
        float line[RUN + BORDER];
#pragma unroll
        for (int j = 0; j < RUN + BORDER; ++j)
          line[j] = STAGE ? staged[y + i + dy][x + j] : input(y + i + dy, x + j);
#pragma unroll
        for (int dx = 0; dx < TAPS; ++dx)
#pragma unroll
          for (int j = 0; j < RUN; ++j)
            sums[i][j] += weights[dy * TAPS + dx] * line[j + dx];
      }

#pragma unroll
    for (int i = 0; i < ROWS; ++i)
#pragma unroll
      for (int j = 0; j < RUN; ++j)
        if (top + y + i < height && left + x + j < width)
          out[(size_t)(top + y + i) * width + left + x + j] = sums[i][j];
  }
}
