// y = x. What suits this kernel is a good first guess for any that streams.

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

#pragma tune kernel(copy) problem(n: device.is_cpu ? 500003 : 64000003)
#pragma tune restrict(GROUPS == 1 || GROUPS * GROUP * WIDTH <= n)
#pragma tune block(GROUP) grid(GROUPS) args(x[n], y[n]) out(y) bytes(8 * n)
#pragma tune reference(copy_reference, "reference.cpp") tolerance(0)
__global__ void __launch_bounds__(GROUP)
    copy(int n, const float *__restrict__ x, float *__restrict__ y) {
  const auto [first, end, step] = block_share(n, GROUP * WIDTH, CHUNKED);
  for (int i = first + threadIdx.x * WIDTH; i < end; i += step)
    Vector<WIDTH>::load(x + i, n - i).store(y + i, n - i);
}
