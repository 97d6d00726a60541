#include <algorithm>
#include <cstddef>
#include <vector>

void gemm_reference(int m, int n, int k, const float *a, const float *b,
                    float *c) {
  const std::size_t rows = m, columns = n, depth = k;
  for (std::size_t i = 0; i < rows; ++i) {
    std::vector<double> sums(columns);
    for (std::size_t l = 0; l < depth; ++l)
      for (std::size_t j = 0; j < columns; ++j)
        sums[j] += double(a[i * depth + l]) * b[l * columns + j];
    std::copy(sums.begin(), sums.end(), c + i * columns);
  }
}
