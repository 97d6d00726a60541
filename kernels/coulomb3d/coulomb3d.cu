// The electrostatic potential on a cubic grid, summed directly over all atoms.
//
// `atoms` holds x, y, z and charge for one atom after another, and `planes`
// holds the same as four arrays.

#include "../common/inputs.h"

#pragma tune param(THREADS_X: 8, 16, 32) param(THREADS_Y: pow2(1, 16))
constexpr int THREADS_X = 16;
constexpr int THREADS_Y = 8;
#pragma tune restrict(THREADS_X * THREADS_Y >= 32)
// A thread's points lie along z, and share an atom's distance in x and y.
#pragma tune param(POINTS: pow2(1, 32))
constexpr int POINTS = 1;
#pragma tune param(UNROLL: pow2(1, 16))
constexpr int UNROLL = 1;

enum Layout { Interleaved, Planes, Constant };
#pragma tune param(LAYOUT: Interleaved, Planes, Constant)
constexpr Layout LAYOUT = Interleaved;

constexpr int CONSTANT_ATOMS = 1024;
__constant__ float constant_atoms[4 * CONSTANT_ATOMS];

// Atoms lie among the points, and their charges have both signs.
#define ATOM(i) ((i) % 4 < 3 ? NOISE((i) + 999) * side * 0.5 : NOISE((i) + 999) - 0.5)

#pragma tune kernel(coulomb3d) \
    problem(side, count: (device.is_cpu ? 37 : 125, device.is_cpu ? 101 : 1001))
#pragma tune restrict(LAYOUT != Constant || count <= CONSTANT_ATOMS)
#pragma tune block(THREADS_X, THREADS_Y) threads(side, side, ceil_div(side, POINTS))
#pragma tune args(spacing = 0.5f, atoms[4 * count] = ATOM(i))
#pragma tune args(planes[4 * count] = ATOM(i % count * 4 + i / count))
#pragma tune args(constant_atoms[4 * CONSTANT_ATOMS] = ATOM(i))
#pragma tune args(potential[side * side * side]) out(potential)
#pragma tune flops(6 * side * side * side * count)
#pragma tune reference(coulomb3d_reference, "reference.cpp") tolerance(1e-4, 1e-4)
__global__ void __launch_bounds__(THREADS_X * THREADS_Y)
    coulomb3d(int side, int count, float spacing,
              const float *__restrict__ atoms, const float *__restrict__ planes,
              float *__restrict__ potential) {
  const auto atom = [&](int i) {
    if (LAYOUT == Interleaved)
      return reinterpret_cast<const float4 *>(atoms)[i];
    const float *at = LAYOUT == Planes ? planes + i : constant_atoms + 4 * i;
    const int step = LAYOUT == Planes ? count : 1;
    return make_float4(at[0], at[step], at[2 * step], at[3 * step]);
  };
  const int x = blockIdx.x * THREADS_X + threadIdx.x;
  const int y = blockIdx.y * THREADS_Y + threadIdx.y;
  const int z = blockIdx.z * POINTS;
  if (x >= side || y >= side)
    return;

  float sums[POINTS] = {};
#pragma unroll UNROLL
  for (int j = 0; j < count; ++j) {
    const float4 source = atom(j);
    const float dx = x * spacing - source.x, dy = y * spacing - source.y;
    const float across = dx * dx + dy * dy;
#pragma unroll
    for (int i = 0; i < POINTS; ++i) {
      const float dz = (z + i) * spacing - source.z;
      sums[i] += source.w * rsqrtf(across + dz * dz);
    }
  }

#pragma unroll
  for (int i = 0; i < POINTS; ++i)
    if (z + i < side)
      potential[((size_t)(z + i) * side + y) * side + x] = sums[i];
}
