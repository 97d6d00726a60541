// Adds the sum of x to *total. `partial` has a float for each group, and
// *arrived is zero before and after.

#pragma tune param(WIDTH: pow2(1, 16))
#define WIDTH 1
#pragma tune param(GROUP: pow2(1, 512))
#define GROUP 64
#pragma tune param(GROUPS: pow2(1, 65536))
#define GROUPS 256
#pragma tune param(CHUNKED: 0, 1)
#define CHUNKED 0
// Either each group adds its sum atomically, or the last to finish makes a
// second pass over all of them, which gives the same bits in every run.
#pragma tune param(ATOMIC: 0, 1)
#define ATOMIC 0

#include "../common/inputs.h"
#include "../common/share.clh"
#include "../common/sum.clh"
#include "../common/vector.clh"

#pragma tune kernel(reduction) problem(n: device.is_cpu ? 8000003 : 64000003)
#pragma tune restrict(GROUPS == 1 || GROUPS * GROUP * WIDTH <= n)
#pragma tune block(GROUP) grid(GROUPS) bytes(4 * n)
#pragma tune args(x[n] = SMALL(i, 10007), total[1] = 0)
#pragma tune args(partial[GROUPS], arrived[1] = 0) scratch(partial)
#pragma tune reference(reduction_reference, "reference.cpp") tolerance(0)
__kernel void reduction(int n, __global const float *restrict x,
                        __global float *total, __global float *partial,
                        __global uint *arrived) {
  __local float parts[GROUP];
  __local bool is_last;
  const int t = get_local_id(0);
  const Share s = group_share(n, GROUP * WIDTH, CHUNKED);
  vec sums = 0;
  for (int i = s.first + t * WIDTH; i < s.end; i += s.step)
    sums += load(x + i, n - i);
  float sum = group_sum(sum_lanes(sums), parts, GROUP);

#if !ATOMIC
  // Groups see each other's memory only through atomics.
  if (t == 0) {
    atomic_xchg(partial + get_group_id(0), sum);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    is_last = atomic_inc(arrived) == GROUPS - 1;
    if (is_last)
      *arrived = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  sum = 0;
  for (int i = t; is_last && i < GROUPS; i += GROUP)
    sum += atomic_xchg(partial + i, 0.0f);
  sum = group_sum(sum, parts, GROUP);
#endif
  if (t == 0 && (ATOMIC || is_last))
    atomic_add_float(total, sum);
}
