// The electrostatic potential on a cubic grid, summed directly over all atoms.
//
// `atoms` holds x, y, z and charge for one atom after another, and `planes`
// holds the same as four arrays.

#pragma tune param(THREADS_X: pow2(1, 32)) param(THREADS_Y: pow2(1, 8))
#define THREADS_X 16
#define THREADS_Y 4
#pragma tune restrict(device.is_cpu || THREADS_X * THREADS_Y >= 32)
// A work-item has POINTS vectors. Each runs along x, and they lie along z, so
// that they share an atom's distance in x and y.
#pragma tune param(POINTS: pow2(1, 16)) param(WIDTH: pow2(1, 16))
#define POINTS 1
#define WIDTH 1
#pragma tune param(UNROLL: 1, 2, 4)
#define UNROLL 1
#pragma tune param(PLANES: 0, 1) param(CONSTANT_ATOMS: 0, 1)
#define PLANES 0
#define CONSTANT_ATOMS 0

#include "../common/inputs.h"
#include "../common/vector.clh"

#if CONSTANT_ATOMS
#define ATOM_SPACE __constant
#else
#define ATOM_SPACE __global
#endif

// Atoms lie among the points, and their charges have both signs.
#define ATOM(i) ((i) % 4 < 3 ? NOISE((i) + 999) * side * 0.5 : NOISE((i) + 999) - 0.5)

#pragma tune kernel(coulomb3d) \
    problem(side, count: (device.is_cpu ? 61 : 125, device.is_cpu ? 101 : 1001))
#pragma tune block(THREADS_X, THREADS_Y)
#pragma tune threads(ceil_div(side, WIDTH), side, ceil_div(side, POINTS))
#pragma tune args(spacing = 0.5f, atoms[4 * count] = ATOM(i))
#pragma tune args(planes[4 * count] = ATOM(i % count * 4 + i / count))
#pragma tune args(potential[side * side * side]) out(potential)
#pragma tune flops(6 * side * side * side * count)
#pragma tune reference(coulomb3d_reference, "reference.cpp") tolerance(1e-4, 1e-4)
__kernel void coulomb3d(int side, int count, float spacing,
                        ATOM_SPACE const float *atoms,
                        ATOM_SPACE const float *planes,
                        __global float *restrict potential) {
  const int x = get_global_id(0) * WIDTH, y = get_global_id(1);
  const int z = get_global_id(2) * POINTS;
  if (x >= side || y >= side)
    return;
  float along[WIDTH];
  for (int lane = 0; lane < WIDTH; ++lane)
    along[lane] = (x + lane) * spacing;

  vec sums[POINTS] = {};
#pragma unroll UNROLL
  for (int j = 0; j < count; ++j) {
    const float4 source =
        PLANES ? (float4)(planes[j], planes[count + j], planes[2 * count + j],
                          planes[3 * count + j])
               : vload4(j, atoms);
    const float dy = y * spacing - source.y;
    const vec dx = LOAD(along) - source.x, across = dx * dx + dy * dy;
#pragma unroll
    for (int i = 0; i < POINTS; ++i) {
      const float dz = (z + i) * spacing - source.z;
      sums[i] += source.w * rsqrt(across + dz * dz);
    }
  }

#pragma unroll
  for (int i = 0; i < POINTS; ++i)
    if (z + i < side)
      store(sums[i], potential + ((size_t)(z + i) * side + y) * side + x,
            side - x);
}
