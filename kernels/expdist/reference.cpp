#include <cmath>

void expdist_reference(int m, int n, const float *a, const float *b,
                       double *total) {
  for (const float *p = a; p < a + 4 * m; p += 4)
    for (const float *q = b; q < b + 4 * n; q += 4) {
      double square = 0;
      for (int axis = 0; axis < 3; ++axis)
        square += std::pow(double(p[axis]) - q[axis], 2);
      *total += std::exp(-square / (double(p[3]) + q[3]));
    }
}
