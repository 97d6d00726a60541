// C = A * B for each of many small row-major matrices, which lie end to end.
//
// A group takes several products. A work-item computes part of a column of one.

#include "shape.h"

#pragma tune param(MATRICES: 1 to 4, 6, 8, 12, 16)
#define MATRICES 4
#pragma tune param(THREADS_Y: 1, 2, 3, 4, 6, 12)
#define THREADS_Y 4
// Whether the inputs, and the output, pass through local memory. The group then
// moves them as one run, whatever the matrices' shape.
#pragma tune param(STAGE_IN: 0, 1) param(STAGE_OUT: 0, 1)
#define STAGE_IN 1
#define STAGE_OUT 0
// Puts the rows of A in different banks.
#pragma tune param(PAD: 0, 1) restrict(STAGE_IN || PAD == 0)
#define PAD 0
#pragma tune param(UNROLL: 1, 4, 16)
#define UNROLL 4

#define THREADS (N * THREADS_Y * MATRICES)
#define ROWS (M / THREADS_Y)

#pragma tune kernel(batched_gemm) problem(count: device.is_cpu ? 10007 : 200003)
#pragma tune block(N, THREADS_Y, MATRICES) grid(ceil_div(count, MATRICES))
#pragma tune args(a[count * M * K], b[count * K * N], c[count * M * N]) out(c)
#pragma tune flops(2 * count * M * N * K) bytes(4 * count * (M * K + K * N + M * N))
#pragma tune reference(batched_gemm_reference, "reference.cpp")
__kernel void batched_gemm(int count, __global const float *restrict a,
                           __global const float *restrict b,
                           __global float *restrict c) {
  __local float local_a[MATRICES * M][K + PAD], local_b[MATRICES * K * N];
  __local float local_c[MATRICES * M * N];
  const int x = get_local_id(0), y = get_local_id(1), matrix = get_local_id(2);
  const int t = (matrix * THREADS_Y + y) * N + x;
  const int first = get_group_id(0) * MATRICES;
  const int here = min(MATRICES, count - first);
  a += (size_t)first * M * K;
  b += (size_t)first * K * N;
  c += (size_t)first * M * N;

#if STAGE_IN
  for (int i = t; i < here * M * K; i += THREADS)
    local_a[i / K][i % K] = a[i];
  for (int i = t; i < here * K * N; i += THREADS)
    local_b[i] = b[i];
  barrier(CLK_LOCAL_MEM_FENCE);
#endif

  if (matrix < here) {
    const int top = matrix * M + y * ROWS;
    float sums[ROWS] = {};
#pragma unroll UNROLL
    for (int k = 0; k < K; ++k) {
      const int at = (matrix * K + k) * N + x;
      const float from_b = STAGE_IN ? local_b[at] : b[at];
#pragma unroll
      for (int i = 0; i < ROWS; ++i)
        sums[i] +=
            (STAGE_IN ? local_a[top + i][k] : a[(top + i) * K + k]) * from_b;
    }
#pragma unroll
    for (int i = 0; i < ROWS; ++i)
      if (STAGE_OUT)
        local_c[(top + i) * N + x] = sums[i];
      else
        c[(top + i) * N + x] = sums[i];
  }

#if STAGE_OUT
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = t; i < here * M * N; i += THREADS)
    c[i] = local_c[i];
#endif
}
