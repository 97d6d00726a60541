// A work-group turns a square tile in local memory, ROWS rows at a time.

#pragma tune param(TILE: 16, 32, 64) param(ROWS: pow2(1, 16)) param(PAD: 0, 1)
#define TILE 16
#define ROWS 4
#define PAD 0

#pragma tune kernel(transpose) problem(n: 512)
#pragma tune block(TILE, ROWS) grid(ceil_div(n, TILE), ceil_div(n, TILE))
#pragma tune args(a[n * n], b[n * n]) out(b) bytes(8 * n * n)
#pragma tune reference(transpose_reference, "transpose.cpp")
__kernel void transpose(int n, __global const float *a, __global float *b) {
  __local float tile[TILE][TILE + PAD];
  const int x = get_local_id(0), y = get_local_id(1);
  const int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  for (int row = y; row < TILE; row += ROWS)
    if (top + row < n && left + x < n)
      tile[row][x] = a[(top + row) * n + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int row = y; row < TILE; row += ROWS)
    if (left + row < n && top + x < n)
      b[(left + row) * n + top + x] = tile[x][row];
}
