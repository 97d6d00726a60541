#include <numeric>

void reduction_reference(int n, const float *x, float *total, float *,
                         unsigned *) {
  *total = float(std::accumulate(x, x + n, double(*total)));
}
