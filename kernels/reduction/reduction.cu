// Adds the sum of x to *total. `partial` has a float for each block, and
// *arrived is zero before and after.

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
// Either each block adds its sum atomically, or the last to finish makes a
// second pass over all of them, which gives the same bits in every run.
#pragma tune param(ATOMIC: false, true)
constexpr bool ATOMIC = false;

#pragma tune kernel(reduction) problem(n: device.is_cpu ? 500003 : 64000003)
#pragma tune restrict(GROUPS == 1 || GROUPS * GROUP * WIDTH <= n)
#pragma tune block(GROUP) grid(GROUPS) bytes(4 * n)
#pragma tune args(x[n] = SMALL(i, 10007), total[1] = 0)
#pragma tune args(partial[GROUPS], arrived[1] = 0) scratch(partial)
#pragma tune reference(reduction_reference, "reference.cpp") tolerance(0)
__global__ void __launch_bounds__(GROUP)
    reduction(int n, const float *__restrict__ x, float *total,
              volatile float *partial, unsigned *arrived) {
  const auto [first, end, step] = block_share(n, GROUP * WIDTH, CHUNKED);
  Vector<WIDTH> sums = {};
  for (int i = first + threadIdx.x * WIDTH; i < end; i += step) {
    const auto values = Vector<WIDTH>::load(x + i, n - i);
#pragma unroll
    for (int lane = 0; lane < WIDTH; ++lane)
      sums[lane] += values[lane];
  }
  float sum = block_sum<GROUP>(sums.sum());

  if (!ATOMIC) {
    __shared__ bool is_last;
    if (threadIdx.x == 0) {
      partial[blockIdx.x] = sum;
      __threadfence();
      is_last = atomicInc(arrived, GROUPS - 1) == GROUPS - 1;
      __threadfence();
    }
    __syncthreads();
    if (!is_last)
      return;
    sum = 0;
    for (int i = threadIdx.x; i < GROUPS; i += GROUP)
      sum += partial[i];
    sum = block_sum<GROUP>(sum);
  }
  if (threadIdx.x == 0)
    atomicAdd(total, sum);
}
