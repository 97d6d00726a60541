#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

/// The inputs are finite.
static float from_half(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31, fraction = bits & 1023;
  const float size = exponent ? std::ldexp(1024.0f + fraction, exponent - 25)
                              : std::ldexp(1.0f * fraction, -24);
  return bits >> 15 ? -size : size;
}

void hgemm_reference(int m, int n, int k, const std::uint16_t *a,
                     const std::uint16_t *b, float *c) {
  const std::size_t rows = m, columns = n, depth = k;
  std::vector<float> right(depth * columns);
  std::transform(b, b + right.size(), right.begin(), from_half);
  for (std::size_t i = 0; i < rows; ++i) {
    std::vector<double> sums(columns);
    for (std::size_t l = 0; l < depth; ++l) {
      const double left = from_half(a[i * depth + l]);
      for (std::size_t j = 0; j < columns; ++j)
        sums[j] += left * right[l * columns + j];
    }
    std::copy(sums.begin(), sums.end(), c + i * columns);
  }
}
