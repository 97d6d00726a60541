// y = A * x, where A is row-major and m by n. A block sums a row at a time.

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

#pragma tune kernel(gemv) \
    problem(m, n: (device.is_cpu ? 301 : 8201, device.is_cpu ? 1004 : 8188))
#pragma tune restrict(GROUPS <= m)
#pragma tune block(GROUP) grid(GROUPS) args(a[m * n], x[n], y[m]) out(y)
#pragma tune bytes(4 * (m * n + m + n))
#pragma tune reference(gemv_reference, "reference.cpp")
__global__ void __launch_bounds__(GROUP)
    gemv(int m, int n, const float *__restrict__ a, const float *__restrict__ x,
         float *__restrict__ y) {
  const auto [first, end, step] = block_share(m, 1, CHUNKED);
  for (int row = first; row < end; row += step) {
    Vector<WIDTH> sums = {};
    for (int i = threadIdx.x * WIDTH; i < n; i += GROUP * WIDTH) {
      const auto from_a = Vector<WIDTH>::load(a + (size_t)row * n + i, n - i);
      const auto from_x = Vector<WIDTH>::load(x + i, n - i);
#pragma unroll
      for (int lane = 0; lane < WIDTH; ++lane)
        sums[lane] += from_a[lane] * from_x[lane];
    }
    const float sum = block_sum<GROUP>(sums.sum());
    if (threadIdx.x == 0)
      y[row] = sum;
  }
}
