// The gravitational pull on each of n bodies, from all of them.
//
// `bodies` holds x, y, z and mass for one body after another. `planes` holds
// the same as four arrays, and `pull` is three arrays.

#pragma tune param(THREADS: pow2(1, 256)) restrict(device.is_cpu || THREADS >= 32)
#define THREADS 64
// A work-item has VECTORS vectors of bodies, which share each read of another.
#pragma tune param(VECTORS: 1, 2, 4) param(WIDTH: pow2(1, 16))
#define VECTORS 1
#define WIDTH 1
#pragma tune param(UNROLL: pow2(1, 8))
#define UNROLL 1
#pragma tune param(PLANES: 0, 1)
#define PLANES 0
// Whether the other bodies pass through local memory, a group's worth at once.
#pragma tune param(STAGE: 0, 1)
#define STAGE 1

#include "../common/inputs.h"
#include "../common/vector.clh"

#if PLANES
#define BODY(i)                                                                \
  (float4)(planes[i], planes[n + (i)], planes[2 * n + (i)], planes[3 * n + (i)])
#else
#define BODY(i) vload4(i, bodies)
#endif

#pragma tune kernel(nbody) problem(n: device.is_cpu ? 4001 : 50021)
#pragma tune block(THREADS) grid(ceil_div(n, THREADS * VECTORS * WIDTH))
#pragma tune args(bodies[4 * n] = NOISE(i), planes[4 * n] = NOISE(i % n * 4 + i / n))
#pragma tune args(softening = 1e-3f, pull[3 * n]) out(pull) flops(20 * n * n)
#pragma tune reference(nbody_reference, "reference.cpp") tolerance(1e-3)
__kernel void nbody(int n, float softening,
                    __global const float *restrict bodies,
                    __global const float *restrict planes,
                    __global float *restrict pull) {
  __local float4 staged[THREADS];
  const int t = get_local_id(0);
  const int first = (get_group_id(0) * THREADS * VECTORS + t) * WIDTH;
  vec own[VECTORS][3], sums[VECTORS][3] = {};
#pragma unroll
  for (int i = 0; i < VECTORS; ++i) {
    const int at = first + i * THREADS * WIDTH;
#pragma unroll
    for (int axis = 0; axis < 3; ++axis)
      own[i][axis] = load(planes + axis * n + at, n - at);
  }

  for (int start = 0; start < n; start += THREADS) {
    const int count = min(THREADS, n - start);
#if STAGE
    staged[t] = BODY(min(start + t, n - 1));
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
#pragma unroll UNROLL
    for (int j = 0; j < count; ++j) {
      const float4 other = STAGE ? staged[j] : BODY(start + j);
#pragma unroll
      for (int i = 0; i < VECTORS; ++i) {
        const vec x = other.x - own[i][0], y = other.y - own[i][1],
                  z = other.z - own[i][2];
        const vec nearness = rsqrt(softening + x * x + y * y + z * z);
        const vec strength = other.w * nearness * nearness * nearness;
        sums[i][0] += strength * x;
        sums[i][1] += strength * y;
        sums[i][2] += strength * z;
      }
    }
#if STAGE
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
  }

#pragma unroll
  for (int i = 0; i < VECTORS; ++i) {
    const int at = first + i * THREADS * WIDTH;
#pragma unroll
    for (int axis = 0; axis < 3; ++axis)
      store(sums[i][axis], pull + axis * n + at, n - at);
  }
}
