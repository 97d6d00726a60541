// y = A * x, where A is row-major and m by n. A group sums a row at a time.

#pragma tune param(WIDTH: pow2(1, 16))
#define WIDTH 1
#pragma tune param(GROUP: pow2(1, 512))
#define GROUP 64
#pragma tune param(GROUPS: pow2(1, 65536))
#define GROUPS 256
#pragma tune param(CHUNKED: 0, 1)
#define CHUNKED 0

#include "../common/share.clh"
#include "../common/sum.clh"
#include "../common/vector.clh"

#pragma tune kernel(gemv) problem(m, n: (device.is_cpu ? 2001 : 8201, 8188))
#pragma tune restrict(GROUPS <= m)
#pragma tune block(GROUP) grid(GROUPS) args(a[m * n], x[n], y[m]) out(y)
#pragma tune bytes(4 * (m * n + m + n))
#pragma tune reference(gemv_reference, "reference.cpp")
__kernel void gemv(int m, int n, __global const float *restrict a,
                   __global const float *restrict x,
                   __global float *restrict y) {
  __local float parts[GROUP];
  const Share s = group_share(m, 1, CHUNKED);
  for (int row = s.first; row < s.end; row += s.step) {
    vec sums = 0;
    for (int i = get_local_id(0) * WIDTH; i < n; i += GROUP * WIDTH)
      sums += load(a + (size_t)row * n + i, n - i) * load(x + i, n - i);
    const float sum = group_sum(sum_lanes(sums), parts, GROUP);
    if (get_local_id(0) == 0)
      y[row] = sum;
  }
}
