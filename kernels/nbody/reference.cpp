#include <cmath>

void nbody_reference(int n, double softening, const float *bodies,
                     const float *, float *pull) {
  for (int i = 0; i < n; ++i) {
    double sum[3] = {};
    for (int j = 0; j < n; ++j) {
      double offset[3], square = softening;
      for (int axis = 0; axis < 3; ++axis) {
        offset[axis] = double(bodies[4 * j + axis]) - bodies[4 * i + axis];
        square += offset[axis] * offset[axis];
      }
      const double strength = bodies[4 * j + 3] / (square * std::sqrt(square));
      for (int axis = 0; axis < 3; ++axis)
        sum[axis] += strength * offset[axis];
    }
    for (int axis = 0; axis < 3; ++axis)
      pull[axis * n + i] = float(sum[axis]);
  }
}
