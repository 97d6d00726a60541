// The two products of a step of BiCG: q += A * p, and s += transpose(A) * r.
// A is row-major and m by n.
//
// A group takes BAND rows of a strip of columns, TILE rows at a time.

// Fused, each element is read once for both. Otherwise half of the groups
// compute each product.
#pragma tune param(FUSED: 0, 1)
#define FUSED 1
#pragma tune param(THREADS_X: pow2(4, 64)) param(THREADS_Y: pow2(1, 8))
#define THREADS_X 32
#define THREADS_Y 4
#pragma tune param(WIDTH: pow2(1, 16))
#define WIDTH 1
#pragma tune param(BAND: pow2(64, 1024)) param(TILE: pow2(8, 64))
#define BAND 128
#define TILE 32
// Whether a group sums its parts of s in local memory, to need fewer atomics.
#pragma tune param(COMBINE: 0, 1) restrict(!COMBINE || THREADS_Y > 1)
#define COMBINE 0
#pragma tune param(UNROLL: 1, 4) restrict(UNROLL * THREADS_Y <= TILE)
#define UNROLL 1

#define THREADS (THREADS_X * THREADS_Y)
#pragma tune restrict(device.is_cpu || THREADS >= 32)

#include "../common/sum.clh"
#include "../common/vector.clh"

#pragma tune kernel(bicg) \
    problem(m, n: (device.is_cpu ? 2001 : 8201, device.is_cpu ? 2044 : 8188))
#pragma tune block(THREADS_X, THREADS_Y)
#pragma tune grid(ceil_div(n, THREADS_X * WIDTH), ceil_div(m, BAND), FUSED ? 1 : 2)
#pragma tune args(a[m * n], p[n], r[m], q[m] = 0, s[n] = 0)
#pragma tune bytes(4 * m * n) reference(bicg_reference, "reference.cpp")
__kernel void bicg(int m, int n, __global const float *restrict a,
                   __global const float *restrict p,
                   __global const float *restrict r, __global float *q,
                   __global float *s) {
  __local float parts_q[TILE][THREADS_X + 1];
  const bool does_q = FUSED || get_group_id(2) == 0, does_s = FUSED || !does_q;
  const int x = get_local_id(0), y = get_local_id(1);
  const int column = get_global_id(0) * WIDTH;
  const int first = get_group_id(1) * BAND, end = min(m, first + BAND);
  const vec from_p = load(p + column, n - column);
  vec sums = 0;

  for (int top = first; top < end; top += TILE) {
    const int rows = min(TILE, end - top);
#pragma unroll UNROLL
    for (int i = y; i < rows; i += THREADS_Y) {
      const vec from_a = load(a + (size_t)(top + i) * n + column, n - column);
      if (does_q)
        parts_q[i][x] = sum_lanes(from_a * from_p);
      if (does_s)
        sums += from_a * r[top + i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = y * THREADS_X + x; does_q && i < rows; i += THREADS) {
      float sum = 0;
      for (int j = 0; j < THREADS_X; ++j)
        sum += parts_q[i][j];
      atomic_add_float(q + top + i, sum);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

#if COMBINE
  __local vec parts_s[THREADS_Y][THREADS_X];
  parts_s[y][x] = sums;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = 1; y == 0 && i < THREADS_Y; ++i)
    sums += parts_s[i][x];
#endif
  if (does_s && (!COMBINE || y == 0)) {
    float lanes[WIDTH];
    STORE(sums, lanes);
    for (int lane = 0; lane < min(WIDTH, n - column); ++lane)
      atomic_add_float(s + column + lane, lanes[lane]);
  }
}
