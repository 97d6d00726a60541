// C = A * B for row-major matrices of any size: A is m by k, and B is k by n.
//
// A work-group computes one tile of C. Each work-item keeps ROWS rows of
// COLUMNS vectors in registers while the group walks along k, a slab at a time.

#pragma tune param(THREADS_X: pow2(1, 32))
#define THREADS_X 8
#pragma tune param(THREADS_Y: pow2(1, 32))
#define THREADS_Y 8
#pragma tune param(ROWS: 1, 2, 4, 6, 8)
#define ROWS 2
#pragma tune param(COLUMNS: 1, 2, 4)
#define COLUMNS 1
#pragma tune param(WIDTH: pow2(1, 16))
#define WIDTH 4
#pragma tune param(SLAB: pow2(8, 128))
#define SLAB 16
// Whether a slab of A, and of B, is copied to local memory first.
#pragma tune param(STAGE_A: 0, 1) param(STAGE_B: 0, 1)
#define STAGE_A 1
#define STAGE_B 1

#define THREADS (THREADS_X * THREADS_Y)
#define TILE_M (THREADS_Y * ROWS)
#define TILE_VECTORS (THREADS_X * COLUMNS)
#define TILE_N (TILE_VECTORS * WIDTH)

#pragma tune restrict(TILE_M <= 256 && TILE_N <= 256)
// A GPU wants whole warps, and has fewer registers for each work-item.
#pragma tune restrict(device.is_cpu || THREADS >= 32)
#pragma tune restrict(ROWS * COLUMNS * WIDTH <= (device.is_cpu ? 512 : 128))

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#if WIDTH == 1
typedef float vec;
#define LOAD(p) (*(p))
#define STORE(v, p) (*(p) = (v))
#else
typedef JOIN(float, WIDTH) vec;
#define LOAD(p) JOIN(vload, WIDTH)(0, p)
#define STORE(v, p) JOIN(vstore, WIDTH)(v, 0, p)
#endif

// The vector at a column of a row of n, with zeros past the end.
vec load_clipped(__global const float *row, int column, int n) {
  if (column + WIDTH <= n)
    return LOAD(row + column);
  float lanes[WIDTH];
  for (int i = 0; i < WIDTH; ++i)
    lanes[i] = column + i < n ? row[column + i] : 0.0f;
  return LOAD(lanes);
}

void store_clipped(vec value, __global float *row, int column, int n) {
  if (column + WIDTH <= n) {
    STORE(value, row + column);
    return;
  }
  float lanes[WIDTH];
  STORE(value, lanes);
  for (int i = 0; column + i < n; ++i)
    row[column + i] = lanes[i];
}

#pragma tune kernel(gemm) \
    problem(m, n, k: (device.is_cpu ? 510 : 2040, device.is_cpu ? 508 : 2044, \
                      device.is_cpu ? 500 : 2036))
#pragma tune block(THREADS_X, THREADS_Y)
#pragma tune grid(ceil_div(n, TILE_N), ceil_div(m, TILE_M))
#pragma tune args(a[m * k], b[k * n], c[m * n]) out(c) flops(2.0 * m * n * k)
#pragma tune reference(gemm_reference, "reference.cpp") tolerance(1e-4, 1e-3)
__kernel __attribute__((reqd_work_group_size(THREADS_X, THREADS_Y, 1))) void
gemm(int m, int n, int k, __global const float *restrict a,
     __global const float *restrict b, __global float *restrict c) {
  const int x = get_local_id(0), y = get_local_id(1);
  const int top = get_group_id(1) * TILE_M, left = get_group_id(0) * TILE_N;
#if STAGE_A
  __local float slab_a[TILE_M][SLAB + 1];
#endif
#if STAGE_B
  __local vec slab_b[SLAB][TILE_VECTORS];
#endif
  vec sum[ROWS][COLUMNS] = {};

  for (int start = 0; start < k; start += SLAB) {
    const int depth = min(SLAB, k - start);
    // Rows past the end repeat the last one, and are never stored.
#if STAGE_A
    for (int i = y * THREADS_X + x; i < TILE_M * SLAB; i += THREADS)
      slab_a[i / SLAB][i % SLAB] = a[(size_t)min(top + i / SLAB, m - 1) * k +
                                     min(start + i % SLAB, k - 1)];
#endif
#if STAGE_B
    for (int i = y * THREADS_X + x; i < depth * TILE_VECTORS; i += THREADS)
      slab_b[i / TILE_VECTORS][i % TILE_VECTORS] =
          load_clipped(b + (size_t)(start + i / TILE_VECTORS) * n,
                       left + i % TILE_VECTORS * WIDTH, n);
#endif
#if STAGE_A || STAGE_B
    barrier(CLK_LOCAL_MEM_FENCE);
#endif

    for (int step = 0; step < depth; ++step) {
      vec from_b[COLUMNS];
#pragma unroll
      for (int j = 0; j < COLUMNS; ++j)
#if STAGE_B
        from_b[j] = slab_b[step][j * THREADS_X + x];
#else
        from_b[j] = load_clipped(b + (size_t)(start + step) * n,
                                 left + (j * THREADS_X + x) * WIDTH, n);
#endif
#pragma unroll
      for (int i = 0; i < ROWS; ++i) {
#if STAGE_A
        const float from_a = slab_a[y * ROWS + i][step];
#else
        const float from_a =
            a[(size_t)min(top + y * ROWS + i, m - 1) * k + start + step];
#endif
#pragma unroll
        for (int j = 0; j < COLUMNS; ++j)
          sum[i][j] += from_a * from_b[j];
      }
    }
#if STAGE_A || STAGE_B
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
  }

#pragma unroll
  for (int i = 0; i < ROWS; ++i) {
    const int row = top + y * ROWS + i;
#pragma unroll
    for (int j = 0; j < COLUMNS; ++j)
      if (row < m)
        store_clipped(sum[i][j], c + (size_t)row * n,
                      left + (j * THREADS_X + x) * WIDTH, n);
  }
}
