// Advances the temperature of a chip, above that of the air, by `steps` time
// steps. Heat comes from `power`, spreads, and leaks away. None crosses an edge.
//
// A block keeps its tile in shared memory for up to STEPS steps. It also
// computes a rim around the tile, which gets one cell thinner with each step.

#include "physics.h"

#pragma tune param(THREADS_X: pow2(8, 256)) param(THREADS_Y: pow2(1, 32))
constexpr int THREADS_X = 32;
constexpr int THREADS_Y = 8;
#pragma tune param(CELLS_X: 1 to 4) param(CELLS_Y: 1 to 8)
constexpr int CELLS_X = 1;
constexpr int CELLS_Y = 1;
#pragma tune param(STEPS: 1 to 10)
constexpr int STEPS = 1;
#pragma tune param(UNROLL: 1 to 10) restrict(STEPS % UNROLL == 0)
constexpr int UNROLL = 1;
#pragma tune param(STAGE_POWER: false, true)
constexpr bool STAGE_POWER = false;

constexpr int THREADS = THREADS_X * THREADS_Y;
constexpr int TILE_X = THREADS_X * CELLS_X, TILE_Y = THREADS_Y * CELLS_Y;
constexpr int WINDOW_X = TILE_X + 2 * STEPS, WINDOW_Y = TILE_Y + 2 * STEPS;
#pragma tune restrict(THREADS >= 32)
#pragma tune restrict((2 + STAGE_POWER) * WINDOW_X * WINDOW_Y * sizeof(float) <= 48 << 10)

/// Nothing flows between a chip and its mirror image.
__device__ inline int mirrored(int i, int size) {
  return i < 0 ? -1 - i : i < size ? i : max(0, 2 * size - 1 - i);
}

#pragma tune kernel(hotspot) problem(duration: 20) \
    problem(width, height: (device.is_cpu ? 203 : 4093, device.is_cpu ? 101 : 4091))
#pragma tune restrict(STEPS <= min(width, height))
#pragma tune block(THREADS_X, THREADS_Y)
#pragma tune grid(ceil_div(width, TILE_X), ceil_div(height, TILE_Y))
#pragma tune driver(simulate, "driver.cpp") flops(8 * width * height * duration)
__global__ void __launch_bounds__(THREADS)
    hotspot(int width, int height, int steps, const float *__restrict__ power,
            const float *__restrict__ before, float *__restrict__ after) {
  __shared__ float heat[2][WINDOW_Y][WINDOW_X];
  __shared__ float staged[STAGE_POWER ? WINDOW_Y : 1][WINDOW_X];
  const int left = blockIdx.x * TILE_X - STEPS;
  const int top = blockIdx.y * TILE_Y - STEPS;
  const auto cell = [&](int y, int x) {
    return (size_t)mirrored(top + y, height) * width + mirrored(left + x, width);
  };
  /// Shares out the window, less `margin` cells all round.
  const auto within = [](int margin, auto visit) {
    const int columns = WINDOW_X - 2 * margin, rows = WINDOW_Y - 2 * margin;
    for (int i = threadIdx.y * THREADS_X + threadIdx.x; i < rows * columns;
         i += THREADS)
      visit(margin + i / columns, margin + i % columns);
  };

  within(0, [&](int y, int x) {
    heat[0][y][x] = before[cell(y, x)];
    if (STAGE_POWER)
      staged[y][x] = power[cell(y, x)];
  });
  __syncthreads();

#pragma unroll UNROLL
  for (int step = 1; step <= STEPS; ++step) {
    if (step > steps)
      break;
    const auto &old = heat[1 - step % 2];
    within(step, [&](int y, int x) {
      heat[step % 2][y][x] = NEXT_TEMPERATURE(
          old[y][x], old[y][x - 1] + old[y][x + 1], old[y - 1][x] + old[y + 1][x],
          STAGE_POWER ? staged[y][x] : power[cell(y, x)]);
    });
    __syncthreads();
  }

  within(STEPS, [&](int y, int x) {
    if (top + y < height && left + x < width)
      after[(size_t)(top + y) * width + left + x] = heat[steps % 2][y][x];
  });
}
