#include <algorithm>
#include <vector>

void bicg_reference(long m, long n, const float *a, const float *p,
                    const float *r, float *q, float *s) {
  std::vector<double> exact_q(q, q + m), exact_s(s, s + n);
  for (long row = 0; row < m; ++row)
    for (long column = 0; column < n; ++column) {
      const double element = a[row * n + column];
      exact_q[row] += element * p[column];
      exact_s[column] += element * r[row];
    }
  std::ranges::copy(exact_q, q);
  std::ranges::copy(exact_s, s);
}
