#include "shape.h"

void pnpoly_reference(int n, const float *points, int *inside,
                      const float *polygon) {
  for (int i = 0; i < n; ++i) {
    const double x = points[2 * i], y = points[2 * i + 1];
    int crossings = 0;
    for (int j = 0; j < VERTICES; ++j) {
      const float *a = polygon + 2 * j, *b = polygon + 2 * ((j + 1) % VERTICES);
      if ((a[1] > y) != (b[1] > y))
        crossings += x - a[0] < (y - a[1]) * (b[0] - a[0]) / (b[1] - a[1]);
    }
    inside[i] = crossings % 2;
  }
}
