// y += a * x

#include "../common/share.cuh"
#include "../common/vector.cuh"

#pragma tune param(WIDTH: pow2(1, 16))
constexpr int WIDTH = 1;
#pragma tune param(GROUP: pow2(32, 1024))
constexpr int GROUP = 256;
#pragma tune param(GROUPS: pow2(1, 65536))
constexpr int GROUPS = 256;
#pragma tune param(CHUNKED: false, true)
constexpr bool CHUNKED = false;

#pragma tune kernel(axpy) problem(n: device.is_cpu ? 500003 : 64000003)
#pragma tune restrict(GROUPS == 1 || GROUPS * GROUP * WIDTH <= n)
#pragma tune block(GROUP) grid(GROUPS) args(a = 1.5f, x[n], y[n]) bytes(12 * n)
#pragma tune reference(axpy_reference, "reference.cpp")
__global__ void __launch_bounds__(GROUP)
    axpy(int n, float a, const float *__restrict__ x, float *__restrict__ y) {
  const auto [first, end, step] = block_share(n, GROUP * WIDTH, CHUNKED);
  for (int i = first + threadIdx.x * WIDTH; i < end; i += step) {
    const auto from_x = Vector<WIDTH>::load(x + i, n - i);
    auto sum = Vector<WIDTH>::load(y + i, n - i);
#pragma unroll
    for (int lane = 0; lane < WIDTH; ++lane)
      sum[lane] += a * from_x[lane];
    sum.store(y + i, n - i);
  }
}
