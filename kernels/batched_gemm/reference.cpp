#include "shape.h"

void batched_gemm_reference(int count, const float *a, const float *b,
                            float *c) {
  for (; count > 0; --count, a += M * K, b += K * N)
    for (int row = 0; row < M; ++row)
      for (int column = 0; column < N; ++column) {
        double sum = 0;
        for (int k = 0; k < K; ++k)
          sum += double(a[row * K + k]) * b[k * N + column];
        *c++ = float(sum);
      }
}
