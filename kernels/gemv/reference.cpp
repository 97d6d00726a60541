void gemv_reference(long m, long n, const float *a, const float *x, float *y) {
  for (long row = 0; row < m; ++row) {
    double sum = 0;
    for (long i = 0; i < n; ++i)
      sum += double(a[row * n + i]) * x[i];
    y[row] = float(sum);
  }
}
