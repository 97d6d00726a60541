// B is the transpose of A, which is row-major and m by n.
//
// A group moves one square tile. Through local memory, both its reads and its
// writes run along rows.

#pragma tune param(TILE: pow2(8, 64)) param(THREADS_Y: pow2(1, 64))
#define TILE 16
#define THREADS_Y 8
#pragma tune param(WIDTH: pow2(1, 16))
#define WIDTH 1
#pragma tune param(STAGE: 0, 1)
#define STAGE 1
// Puts the floats of a tile's column in different banks.
#pragma tune param(PAD: 0, 1)
#define PAD 0
// Takes the tiles along diagonals, so that groups which run together write to
// different memory channels.
#pragma tune param(DIAGONAL: 0, 1)
#define DIAGONAL 0
#pragma tune restrict(THREADS_Y <= TILE && WIDTH <= TILE)
#pragma tune restrict(STAGE || PAD == 0)

#include "../common/vector.clh"

#pragma tune kernel(transpose) \
    problem(m, n: (device.is_cpu ? 2036 : 8180, device.is_cpu ? 2060 : 8204))
#pragma tune block(TILE / WIDTH, THREADS_Y)
#pragma tune grid(ceil_div(n, TILE), ceil_div(m, TILE))
#pragma tune args(a[m * n], b[n * m]) out(b) bytes(8 * m * n)
#pragma tune reference(transpose_reference, "reference.cpp") tolerance(0)
__kernel void transpose(int m, int n, __global const float *restrict a,
                        __global float *restrict b) {
  const int left = get_group_id(0) * TILE;
  const int top =
      (get_group_id(1) + DIAGONAL * get_group_id(0)) % get_num_groups(1) * TILE;
  const int x = get_local_id(0) * WIDTH;
#if STAGE
  __local float tile[TILE][TILE + PAD];
  for (int y = get_local_id(1); y < TILE && top + y < m; y += THREADS_Y)
    STORE(load(a + (size_t)(top + y) * n + left + x, n - left - x),
          &tile[y][x]);
  barrier(CLK_LOCAL_MEM_FENCE);
#endif

  for (int y = get_local_id(1); y < TILE && left + y < n; y += THREADS_Y) {
    float run[WIDTH];
#pragma unroll
    for (int lane = 0; lane < WIDTH; ++lane)
#if STAGE
      run[lane] = tile[x + lane][y];
#else
      run[lane] = a[(size_t)min(top + x + lane, m - 1) * n + left + y];
#endif
    store(LOAD(run), b + (size_t)(left + y) * m + top + x, m - top - x);
  }
}
