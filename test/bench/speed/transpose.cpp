void transpose_reference(int n, const float *a, float *b) {
  for (int y = 0; y < n; ++y)
    for (int x = 0; x < n; ++x)
      b[x * n + y] = a[y * n + x];
}
