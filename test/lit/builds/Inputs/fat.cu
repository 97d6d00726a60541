#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#endif
#include <cstdio>
#include "tuned.h"

#pragma tune param(BLOCK: 32, 64, 128)
#ifndef BLOCK
#define BLOCK 32
#endif
#pragma tune param(Items: 1, 2)
constexpr int Items = 1;

namespace math {
#pragma tune kernel(math::flip<Items>) problem(n: 1024) block(BLOCK) grid(n / BLOCK / Items) args(x[n])
template <int N> __global__ void flip(int n, float *x) {
  __shared__ float tile[BLOCK];
  x += blockIdx.x * N * BLOCK;
  tile[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = tile[threadIdx.x ^ 1];
}
} // namespace math

#ifdef TUNED_math_flip_LAUNCH
void flip(int n, float *x) { TUNED_math_flip_LAUNCH(tuned_math_flip_current(n), 0, n, x); }

int main(int, char **argv) {
  const tuned_math_flip_config c = tuned_math_flip(argv[1], argv[2], 1024);
  std::printf("%s block=%zu grid=%zu\n", c.target, c.block[0], c.grid[0]);
}
#endif
