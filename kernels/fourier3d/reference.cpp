#include <array>
#include <cmath>

using Point = std::array<double, 3>;

static Point cross(const Point &a, const Point &b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
          a[0] * b[1] - a[1] * b[0]};
}

/// The quaternion is x, y, z and w, of any length.
static Point turned(Point p, const float *q) {
  const Point axis = {q[0], q[1], q[2]};
  const Point once = cross(axis, p), twice = cross(axis, once);
  const double norm = std::hypot(std::hypot(axis[0], axis[1], axis[2]), q[3]);
  for (int i = 0; i < 3; ++i)
    p[i] += 2 * (q[3] * once[i] + twice[i]) / (norm * norm);
  return p;
}

void fourier3d_reference(int side, int count, const float *images,
                         const float *turns, float *volume, float *weights) {
  const int centre = side / 2;
  const double radius = 1.8;
  for (int pixel = 0; pixel < count * side * side; ++pixel) {
    const Point at = turned({double(pixel % side - centre),
                             double(pixel / side % side - centre), 0},
                            turns + 4 * (pixel / side / side));
    // The cube of five voxels a side around the nearest one holds the blob.
    for (int neighbour = 0; neighbour < 125; ++neighbour) {
      long voxel = 0;
      double u = 0;
      bool exists = true;
      for (int axis = 2, digits = neighbour; axis >= 0; --axis, digits /= 5) {
        const long index = std::lround(at[axis]) + digits % 5 - 2 + centre;
        exists &= index >= 0 && index < side;
        u += std::pow((index - centre - at[axis]) / radius, 2);
        voxel = voxel * side + index;
      }
      if (!exists || u >= 1)
        continue;
      const double weight = std::pow(1 - u, 2) * std::exp(-2 * u);
      volume[2 * voxel] += weight * images[2 * pixel];
      volume[2 * voxel + 1] += weight * images[2 * pixel + 1];
      weights[voxel] += weight;
    }
  }
}
