// Adds the inner product of x and y to *total.

#pragma tune param(WIDTH: pow2(1, 16))
#define WIDTH 1
#pragma tune param(GROUP: pow2(1, 512))
#define GROUP 64
#pragma tune param(GROUPS: pow2(1, 65536))
#define GROUPS 256
#pragma tune param(CHUNKED: 0, 1)
#define CHUNKED 0

#include "../common/inputs.h"
#include "../common/share.clh"
#include "../common/sum.clh"
#include "../common/vector.clh"

#pragma tune kernel(dot_product) problem(n: device.is_cpu ? 8000003 : 64000003)
#pragma tune restrict(GROUPS == 1 || GROUPS * GROUP * WIDTH <= n)
#pragma tune block(GROUP) grid(GROUPS) bytes(8 * n)
#pragma tune args(x[n] = SMALL(i, 10007), y[n] = SMALL(i, 9973), total[1] = 0)
#pragma tune reference(dot_reference, "reference.cpp") tolerance(0)
__kernel void dot_product(int n, __global const float *restrict x,
                          __global const float *restrict y,
                          __global float *total) {
  __local float parts[GROUP];
  const Share s = group_share(n, GROUP * WIDTH, CHUNKED);
  vec sums = 0;
  for (int i = s.first + get_local_id(0) * WIDTH; i < s.end; i += s.step)
    sums += load(x + i, n - i) * load(y + i, n - i);
  const float sum = group_sum(sum_lanes(sums), parts, GROUP);
  if (get_local_id(0) == 0)
    atomic_add_float(total, sum);
}
