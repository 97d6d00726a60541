__kernel void blur(int n, __global const float *x, __global float *y) {
  const int i = get_global_id(0);
  if (i < n)
    y[i] = (x[i] + x[i + 1] + x[i + 2]) / 3;
}
