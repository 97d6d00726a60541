// The gravitational pull on each of n bodies, from all of them.
//
// `bodies` holds x, y, z and mass for one body after another. `planes` holds
// the same as four arrays, and `pull` is three arrays.

#include "../common/inputs.h"

#pragma tune param(THREADS: pow2(32, 512))
constexpr int THREADS = 128;
// Bodies of one thread, which share each read of another body.
#pragma tune param(BODIES: 1 to 4, 6, 8)
constexpr int BODIES = 1;
#pragma tune param(UNROLL: pow2(1, 32))
constexpr int UNROLL = 1;
#pragma tune param(PLANES: false, true)
constexpr bool PLANES = false;
// Whether the other bodies pass through shared memory, a block's worth at once.
#pragma tune param(STAGE: false, true)
constexpr bool STAGE = true;

#pragma tune kernel(nbody) problem(n: device.is_cpu ? 2003 : 50021)
#pragma tune block(THREADS) grid(ceil_div(n, THREADS * BODIES))
#pragma tune args(bodies[4 * n] = NOISE(i), planes[4 * n] = NOISE(i % n * 4 + i / n))
#pragma tune args(softening = 1e-3f, pull[3 * n]) out(pull) flops(20 * n * n)
#pragma tune reference(nbody_reference, "reference.cpp") tolerance(1e-3)
__global__ void __launch_bounds__(THREADS)
    nbody(int n, float softening, const float *__restrict__ bodies,
          const float *__restrict__ planes, float *__restrict__ pull) {
  const auto body = [&](int i) {
    return PLANES ? make_float4(planes[i], planes[n + i], planes[2 * n + i],
                                planes[3 * n + i])
                  : reinterpret_cast<const float4 *>(bodies)[i];
  };
  __shared__ float4 staged[THREADS];
  const int first = blockIdx.x * THREADS * BODIES + threadIdx.x;
  float4 own[BODIES];
  float3 sums[BODIES] = {};
#pragma unroll
  for (int i = 0; i < BODIES; ++i)
    own[i] = body(min(first + i * THREADS, n - 1));

  for (int start = 0; start < n; start += THREADS) {
    const int count = min(THREADS, n - start);
    if (STAGE) {
      __syncthreads();
      if (int t = threadIdx.x; t < count)
        staged[t] = body(start + t);
      __syncthreads();
    }
#pragma unroll UNROLL
    for (int j = 0; j < count; ++j) {
      const float4 other = STAGE ? staged[j] : body(start + j);
#pragma unroll
      for (int i = 0; i < BODIES; ++i) {
        const float x = other.x - own[i].x, y = other.y - own[i].y,
                    z = other.z - own[i].z;
        const float nearness = rsqrtf(softening + x * x + y * y + z * z);
        const float strength = other.w * nearness * nearness * nearness;
        sums[i].x += strength * x;
        sums[i].y += strength * y;
        sums[i].z += strength * z;
      }
    }
  }

#pragma unroll
  for (int i = 0; i < BODIES; ++i)
    if (const int at = first + i * THREADS; at < n) {
      pull[at] = sums[i].x;
      pull[n + at] = sums[i].y;
      pull[2 * n + at] = sums[i].z;
    }
}
