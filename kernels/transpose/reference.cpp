void transpose_reference(long m, long n, const float *a, float *b) {
  for (long row = 0; row < m; ++row)
    for (long column = 0; column < n; ++column)
      b[column * m + row] = a[row * n + column];
}
