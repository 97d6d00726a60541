// As close as a kernel comes to the device's bandwidth, and to its arithmetic.

#pragma tune param(WIDTH: 4, 16) param(GROUP: 1, 256) param(PASSES: 1, 16, 1024)
#define WIDTH 4
#define GROUP 256
#define PASSES 16

#if WIDTH == 4
typedef float4 vec;
float sum_lanes(vec v) { return dot(v, (vec)1); }
#else
typedef float16 vec;
float sum_lanes(vec v) { return dot(v.lo.lo + v.lo.hi + v.hi.lo + v.hi.hi, (float4)1); }
#endif

#pragma tune kernel(bandwidth) problem(n: device.is_cpu ? 1 << 24 : 1 << 27)
#pragma tune block(GROUP) threads(n / WIDTH / PASSES) bytes(4 * n)
#pragma tune args(x[n] = 1, found[1] = 0)
__kernel void bandwidth(__global const float *x, __global float *found) {
  __global const vec *own = (__global const vec *)x + get_group_id(0) * GROUP * PASSES + get_local_id(0);
  vec sum = 0;
  for (int i = 0; i < PASSES; ++i)
    sum += own[i * GROUP];
  if (sum_lanes(sum) != WIDTH * PASSES || get_global_id(0) == 0)
    *found += sum_lanes(sum) / (WIDTH * PASSES);
}

#pragma tune param(RUN: 1, 4096)
#define RUN 1

#pragma tune kernel(both_ways) problem(n: device.is_cpu ? 1 << 23 : 1 << 26)
#pragma tune block(device.is_cpu ? 1 : 256) threads(n / 4 / RUN) bytes(8 * n)
#pragma tune args(x[n / 4])
__kernel void both_ways(__global float4 *x) {
  for (int i = 0; i < RUN; ++i)
    x[get_global_id(0) * RUN + i] += 1;
}

#define CHAINS 12
#define LENGTH 4096

#pragma tune param(LANES: 1, 16)
#define LANES 1

#pragma tune kernel(arithmetic) problem(n: device.is_cpu ? 1 << 14 : 1 << 20)
#pragma tune block(device.is_cpu ? 1 : 256) threads(n / LANES) args(x[n])
#pragma tune flops(2 * n * CHAINS * LENGTH)
__kernel void arithmetic(__global float *x) {
#if LANES == 1
  typedef float lanes;
#else
  typedef float16 lanes;
#endif
  __global lanes *own = (__global lanes *)x + get_global_id(0);
  lanes chains[CHAINS], sum = 0;
#pragma unroll
  for (int i = 0; i < CHAINS; ++i)
    chains[i] = *own + (float)i;
#pragma unroll 8
  for (int step = 0; step < LENGTH; ++step)
#pragma unroll
    for (int i = 0; i < CHAINS; ++i)
      chains[i] = chains[i] * 0.999f + 0.001f;
#pragma unroll
  for (int i = 0; i < CHAINS; ++i)
    sum += chains[i];
  *own = sum;
}
