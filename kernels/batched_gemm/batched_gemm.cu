// C = A * B for each of many small row-major matrices, which lie end to end.
//
// A block takes several products. A thread computes part of one column of one.

#include "shape.h"

#pragma tune param(MATRICES: 1 to 4, 6, 8, 12, 16, 24)
constexpr int MATRICES = 4;
#pragma tune param(THREADS_Y: 1, 2, 3, 4, 6, 12)
constexpr int THREADS_Y = 4;
// Whether the inputs, and the output, pass through shared memory. The block
// then moves them as one run, whatever the matrices' shape.
#pragma tune param(STAGE_IN: false, true) param(STAGE_OUT: false, true)
constexpr bool STAGE_IN = true;
constexpr bool STAGE_OUT = false;
// Puts the rows of A in different banks.
#pragma tune param(PAD: 0, 1) restrict(STAGE_IN || PAD == 0)
constexpr int PAD = 0;
#pragma tune param(UNROLL: 1, 4, 16)
constexpr int UNROLL = 4;

constexpr int THREADS = N * THREADS_Y * MATRICES;
constexpr int ROWS = M / THREADS_Y;
static_assert(M % THREADS_Y == 0, "the threads share a column equally");
#pragma tune restrict(THREADS >= 32)

#pragma tune kernel(batched_gemm) problem(count: device.is_cpu ? 1001 : 200003)
#pragma tune block(N, THREADS_Y, MATRICES) grid(ceil_div(count, MATRICES))
#pragma tune args(a[count * M * K], b[count * K * N], c[count * M * N]) out(c)
#pragma tune flops(2 * count * M * N * K) bytes(4 * count * (M * K + K * N + M * N))
#pragma tune reference(batched_gemm_reference, "reference.cpp")
__global__ void __launch_bounds__(THREADS)
    batched_gemm(int count, const float *__restrict__ a,
                 const float *__restrict__ b, float *__restrict__ c) {
  __shared__ float shared_a[MATRICES * M][K + PAD], shared_b[MATRICES * K * N];
  __shared__ float shared_c[MATRICES * M * N];
  const int x = threadIdx.x, y = threadIdx.y, matrix = threadIdx.z;
  const int t = (matrix * THREADS_Y + y) * N + x;
  const int first = blockIdx.x * MATRICES, here = min(MATRICES, count - first);
  a += (size_t)first * M * K;
  b += (size_t)first * K * N;
  c += (size_t)first * M * N;

  if (STAGE_IN) {
    for (int i = t; i < here * M * K; i += THREADS)
      shared_a[i / K][i % K] = a[i];
    for (int i = t; i < here * K * N; i += THREADS)
      shared_b[i] = b[i];
    __syncthreads();
  }

  if (matrix < here) {
    const int top = matrix * M + y * ROWS;
    float sums[ROWS] = {};
#pragma unroll UNROLL
    for (int k = 0; k < K; ++k) {
      const float from_b = (STAGE_IN ? shared_b : b)[(matrix * K + k) * N + x];
#pragma unroll
      for (int i = 0; i < ROWS; ++i)
        sums[i] +=
            (STAGE_IN ? shared_a[top + i][k] : a[(top + i) * K + k]) * from_b;
    }
#pragma unroll
    for (int i = 0; i < ROWS; ++i)
      (STAGE_OUT ? shared_c : c)[(top + i) * N + x] = sums[i];
  }

  if (STAGE_OUT) {
    __syncthreads();
    for (int i = t; i < here * M * N; i += THREADS)
      c[i] = shared_c[i];
  }
}
