void axpy_reference(int n, double a, const float *x, float *y) {
  for (int i = 0; i < n; ++i)
    y[i] = float(a * x[i] + y[i]);
}
