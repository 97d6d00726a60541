// Advances the temperature of a chip, above that of the air, by `steps` time
// steps. Heat comes from `power`, spreads, and leaks away. None crosses an edge.
//
// A group keeps its tile in local memory for up to STEPS steps. It also
// computes a rim around the tile, which gets one cell thinner with each step.

#include "physics.h"

#pragma tune param(THREADS_X: pow2(1, 64)) param(THREADS_Y: pow2(1, 16))
#define THREADS_X 16
#define THREADS_Y 8
#pragma tune param(CELLS_X: pow2(1, 64)) param(CELLS_Y: pow2(1, 32))
#define CELLS_X 1
#define CELLS_Y 1
#pragma tune param(STEPS: 1 to 10)
#define STEPS 1
#pragma tune param(UNROLL: 1, 2) restrict(STEPS % UNROLL == 0)
#define UNROLL 1
#pragma tune param(STAGE_POWER: 0, 1)
#define STAGE_POWER 0

#define TILE_X (THREADS_X * CELLS_X)
#define TILE_Y (THREADS_Y * CELLS_Y)
#define WINDOW_X (TILE_X + 2 * STEPS)
#define WINDOW_Y (TILE_Y + 2 * STEPS)
#pragma tune restrict(TILE_X >= 16 && TILE_Y >= 4 && WINDOW_X * WINDOW_Y <= 8192)
#pragma tune restrict(device.is_cpu || THREADS_X * THREADS_Y >= 32)

// Nothing flows between a chip and its mirror image.
int mirrored(int i, int size) {
  return i < 0 ? -1 - i : i < size ? i : max(0, 2 * size - 1 - i);
}

#define CELL(y, x)                                                             \
  ((size_t)mirrored(top + (y), height) * width + mirrored(left + (x), width))
// Shares out the window, less `margin` cells all round.
#define WITHIN(margin)                                                         \
  for (int y = margin + get_local_id(1); y < WINDOW_Y - margin; y += THREADS_Y)\
    for (int x = margin + get_local_id(0); x < WINDOW_X - margin; x += THREADS_X)

#pragma tune kernel(hotspot) problem(duration: 20) \
    problem(width, height: (device.is_cpu ? 1021 : 4093, device.is_cpu ? 509 : 4091))
#pragma tune restrict(STEPS <= min(width, height))
#pragma tune block(THREADS_X, THREADS_Y)
#pragma tune grid(ceil_div(width, TILE_X), ceil_div(height, TILE_Y))
#pragma tune driver(simulate, "driver.cpp") flops(8 * width * height * duration)
__kernel void hotspot(int width, int height, int steps,
                      __global const float *restrict power,
                      __global const float *restrict before,
                      __global float *restrict after) {
  __local float heat[2][WINDOW_Y][WINDOW_X];
  __local float staged[STAGE_POWER ? WINDOW_Y : 1][WINDOW_X];
  const int left = get_group_id(0) * TILE_X - STEPS;
  const int top = get_group_id(1) * TILE_Y - STEPS;

  WITHIN(0) {
    heat[0][y][x] = before[CELL(y, x)];
    if (STAGE_POWER)
      staged[y][x] = power[CELL(y, x)];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll UNROLL
  for (int step = 1; step <= steps; ++step) {
    __local const float(*old)[WINDOW_X] = heat[1 - step % 2];
    WITHIN(step) {
      heat[step % 2][y][x] = NEXT_TEMPERATURE(
          old[y][x], old[y][x - 1] + old[y][x + 1], old[y - 1][x] + old[y + 1][x],
          STAGE_POWER ? staged[y][x] : power[CELL(y, x)]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  WITHIN(STEPS) {
    if (top + y < height && left + x < width)
      after[(size_t)(top + y) * width + left + x] = heat[steps % 2][y][x];
  }
}
