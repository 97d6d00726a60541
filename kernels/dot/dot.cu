// Adds the inner product of x and y to *total.

#include "../common/inputs.h"
#include "../common/share.cuh"
#include "../common/sum.cuh"
#include "../common/vector.cuh"

#pragma tune param(WIDTH: pow2(1, 16))
constexpr int WIDTH = 1;
#pragma tune param(GROUP: pow2(32, 1024))
constexpr int GROUP = 256;
#pragma tune param(GROUPS: pow2(1, 65536))
constexpr int GROUPS = 256;
#pragma tune param(CHUNKED: false, true)
constexpr bool CHUNKED = false;

#pragma tune kernel(dot_product) problem(n: device.is_cpu ? 500003 : 64000003)
#pragma tune restrict(GROUPS == 1 || GROUPS * GROUP * WIDTH <= n)
#pragma tune block(GROUP) grid(GROUPS) bytes(8 * n)
#pragma tune args(x[n] = SMALL(i, 10007), y[n] = SMALL(i, 9973), total[1] = 0)
#pragma tune reference(dot_reference, "reference.cpp") tolerance(0)
__global__ void __launch_bounds__(GROUP)
    dot_product(int n, const float *__restrict__ x, const float *__restrict__ y,
                float *total) {
  const auto [first, end, step] = block_share(n, GROUP * WIDTH, CHUNKED);
  Vector<WIDTH> sums = {};
  for (int i = first + threadIdx.x * WIDTH; i < end; i += step) {
    const auto from_x = Vector<WIDTH>::load(x + i, n - i);
    const auto from_y = Vector<WIDTH>::load(y + i, n - i);
#pragma unroll
    for (int lane = 0; lane < WIDTH; ++lane)
      sums[lane] += from_x[lane] * from_y[lane];
  }
  const float sum = block_sum<GROUP>(sums.sum());
  if (threadIdx.x == 0)
    atomicAdd(total, sum);
}
