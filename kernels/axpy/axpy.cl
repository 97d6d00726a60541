// y += a * x

#pragma tune param(WIDTH: pow2(1, 16))
#define WIDTH 1
#pragma tune param(GROUP: pow2(1, 512))
#define GROUP 64
#pragma tune param(GROUPS: pow2(1, 65536))
#define GROUPS 256
#pragma tune param(CHUNKED: 0, 1)
#define CHUNKED 0

#include "../common/share.clh"
#include "../common/vector.clh"

#pragma tune kernel(axpy) problem(n: device.is_cpu ? 8000003 : 64000003)
#pragma tune restrict(GROUPS == 1 || GROUPS * GROUP * WIDTH <= n)
#pragma tune block(GROUP) grid(GROUPS) args(a = 1.5f, x[n], y[n]) bytes(12 * n)
#pragma tune reference(axpy_reference, "reference.cpp")
__kernel void axpy(int n, float a, __global const float *restrict x,
                   __global float *restrict y) {
  const Share s = group_share(n, GROUP * WIDTH, CHUNKED);
  for (int i = s.first + get_local_id(0) * WIDTH; i < s.end; i += s.step)
    store(a * load(x + i, n - i) + load(y + i, n - i), y + i, n - i);
}
