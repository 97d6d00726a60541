#include <cmath>

void coulomb3d_reference(int side, int count, double spacing,
                         const float *atoms, const float *, float *potential) {
  for (int z = 0; z < side; ++z)
    for (int y = 0; y < side; ++y)
      for (int x = 0; x < side; ++x) {
        double sum = 0;
        for (const float *at = atoms; at < atoms + 4 * count; at += 4) {
          const double dx = x * spacing - at[0], dy = y * spacing - at[1],
                       dz = z * spacing - at[2];
          sum += at[3] / std::sqrt(dx * dx + dy * dy + dz * dz);
        }
        *potential++ = float(sum);
      }
}
