// Whether each point is inside a polygon: it is if a ray from it to the right
// crosses an odd number of edges. Points and vertices are pairs of x and y.

#include "shape.h"

#pragma tune param(THREADS: 32, 64 to 1024 by 64)
constexpr int THREADS = 256;
// Points of one thread, which share each read of an edge.
#pragma tune param(POINTS: 1, 2 to 20 by 2)
constexpr int POINTS = 1;

// The same test and the same count, in instructions whose rates differ by GPU.
enum Between { Ranges, Sides, Product, SignBits };
#pragma tune param(BETWEEN: Ranges, Sides, Product, SignBits)
constexpr Between BETWEEN = Ranges;
enum Counting { Branch, Toggle, Add };
#pragma tune param(COUNTING: Branch, Toggle, Add)
constexpr Counting COUNTING = Branch;

__constant__ float polygon[2 * VERTICES];

/// Whether one end is above y, and the other is not.
__device__ inline bool straddles(float from, float to, float y) {
  switch (BETWEEN) {
  case Ranges:
    return (from <= y && y < to) || (to <= y && y < from);
  case Sides:
    return (from > y) != (to > y);
  case Product:
    return copysignf(1, y - from) * copysignf(1, y - to) < 0;
  default:
    return (__float_as_int(y - from) ^ __float_as_int(y - to)) < 0;
  }
}

// Whole coordinates make every product exact, so that points on an edge or
// level with a vertex have one right answer.
#define COORDINATE(i) ((i) * (i) % 1000003 * 7919 % 2039)

#pragma tune kernel(pnpoly) problem(n: device.is_cpu ? 20011 : 4000037)
#pragma tune block(THREADS) grid(ceil_div(n, THREADS * POINTS))
#pragma tune args(points[2 * n] = COORDINATE(i + 9999), inside[n]) out(inside)
#pragma tune args(polygon[2 * VERTICES] = COORDINATE(i + 999))
#pragma tune flops(6 * n * VERTICES) reference(pnpoly_reference, "reference.cpp")
__global__ void __launch_bounds__(THREADS)
    pnpoly(int n, const float *__restrict__ points, int *__restrict__ inside) {
  const int first = blockIdx.x * THREADS * POINTS + threadIdx.x;
  float2 own[POINTS];
  int crossings[POINTS] = {};
#pragma unroll
  for (int i = 0; i < POINTS; ++i)
    own[i] = reinterpret_cast<const float2 *>(
        points)[min(first + i * THREADS, n - 1)];

  float2 from = {polygon[2 * VERTICES - 2], polygon[2 * VERTICES - 1]};
  for (int j = 0; j < VERTICES; ++j) {
    const float2 to = {polygon[2 * j], polygon[2 * j + 1]};
    // With the edge turned upwards, one comparison says which side a point is on.
    const float rise = fabsf(to.y - from.y);
    const float run = to.y > from.y ? to.x - from.x : from.x - to.x;
#pragma unroll
    for (int i = 0; i < POINTS; ++i) {
      const bool level = straddles(from.y, to.y, own[i].y);
      const auto is_left = [&] {
        return (own[i].x - from.x) * rise < (own[i].y - from.y) * run;
      };
      if (COUNTING == Toggle)
        crossings[i] ^= level & is_left();
      else if (COUNTING == Add)
        crossings[i] += level & is_left();
      else if (level && is_left())
        ++crossings[i];
    }
    from = to;
  }

#pragma unroll
  for (int i = 0; i < POINTS; ++i)
    if (first + i * THREADS < n)
      inside[first + i * THREADS] = crossings[i] & 1;
}
