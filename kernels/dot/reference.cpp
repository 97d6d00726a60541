void dot_reference(int n, const float *x, const float *y, float *total) {
  double sum = *total;
  for (int i = 0; i < n; ++i)
    sum += double(x[i]) * y[i];
  *total = float(sum);
}
