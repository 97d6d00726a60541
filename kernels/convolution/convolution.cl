// Filters an image. A work-item computes ROWS rows of COLUMNS vectors, and uses
// each weight for all of them.

#include "shape.h"

#pragma tune param(THREADS_X: pow2(1, 64)) param(THREADS_Y: pow2(1, 16))
#define THREADS_X 16
#define THREADS_Y 8
#pragma tune param(ROWS: 1 to 4) param(COLUMNS: 1, 2, 4) param(WIDTH: pow2(1, 16))
#define ROWS 1
#define COLUMNS 1
#define WIDTH 1
// Whether the group's input is copied to local memory first.
#pragma tune param(STAGE: 0, 1) param(PAD: 0, 1) restrict(STAGE || PAD == 0)
#define STAGE 1
#define PAD 0
#pragma tune param(CONSTANT_FILTER: 0, 1)
#define CONSTANT_FILTER 1
// Weights in one pass of the loop along a filter row.
#pragma tune param(UNROLL: 1, 5, 15)
#define UNROLL 1

#define TILE_X (THREADS_X * COLUMNS * WIDTH)
#define TILE_Y (THREADS_Y * ROWS)
#pragma tune restrict(TILE_X <= 256)
#pragma tune restrict(device.is_cpu || THREADS_X * THREADS_Y >= 32)
#pragma tune restrict(!STAGE || (TILE_X + BORDER + PAD) * (TILE_Y + BORDER) <= 8192)

#include "../common/vector.clh"

#if CONSTANT_FILTER
#define FILTER_SPACE __constant
#else
#define FILTER_SPACE __global
#endif

#pragma tune kernel(convolution) \
    problem(width, height: (device.is_cpu ? 1021 : 4093, device.is_cpu ? 509 : 4091))
#pragma tune block(THREADS_X, THREADS_Y)
#pragma tune grid(ceil_div(width, TILE_X), ceil_div(height, TILE_Y))
#pragma tune args(in[(width + BORDER) * (height + BORDER)], out[width * height])
#pragma tune args(filter[TAPS * TAPS]) out(out) flops(2 * width * height * TAPS * TAPS)
#pragma tune reference(convolution_reference, "reference.cpp")
__kernel void convolution(int width, int height,
                          __global const float *restrict in,
                          FILTER_SPACE const float *filter,
                          __global float *restrict out) {
  const int left = get_group_id(0) * TILE_X, top = get_group_id(1) * TILE_Y;
  const int x = get_local_id(0) * WIDTH, y = get_local_id(1) * ROWS;
  // Rows past the edge repeat the last one, and feed no stored output.
#define INPUT_ROW(row)                                                         \
  (in + (size_t)min(top + (row), height + BORDER - 1) * (width + BORDER) + left)
  const int columns = width + BORDER - left;

#if STAGE
  __local float staged[TILE_Y + BORDER][TILE_X + BORDER + PAD];
  for (int i = get_local_id(1); i < TILE_Y + BORDER; i += THREADS_Y)
    for (int j = get_local_id(0); j < TILE_X + BORDER; j += THREADS_X)
      staged[i][j] = j < columns ? INPUT_ROW(i)[j] : 0.0f;
  barrier(CLK_LOCAL_MEM_FENCE);
#endif

  vec sums[ROWS][COLUMNS] = {};
  for (int dy = 0; dy < TAPS; ++dy)
#pragma unroll UNROLL
    for (int dx = 0; dx < TAPS; ++dx) {
      const float weight = filter[dy * TAPS + dx];
#pragma unroll
      for (int i = 0; i < ROWS; ++i)
#pragma unroll
        for (int j = 0; j < COLUMNS; ++j) {
          const int at = j * THREADS_X * WIDTH + x + dx;
#if STAGE
          sums[i][j] += weight * LOAD(&staged[y + i + dy][at]);
#else
          sums[i][j] += weight * load(INPUT_ROW(y + i + dy) + at, columns - at);
#endif
        }
    }

#pragma unroll
  for (int i = 0; i < ROWS; ++i)
#pragma unroll
    for (int j = 0; j < COLUMNS; ++j) {
      const int row = top + y + i, column = left + j * THREADS_X * WIDTH + x;
      if (row < height)
        store(sums[i][j], out + (size_t)row * width + column, width - column);
    }
}
