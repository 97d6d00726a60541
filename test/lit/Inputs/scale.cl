// Less WORK is always faster, by far more than any noise.
#pragma tune param(WORK: 1, 400, 4000)
#define WORK 4000
#pragma tune param(GROUP: 16, 32)
#define GROUP 16

#pragma tune kernel(scale) problem(n: 1024) block(GROUP) threads(n)
#pragma tune args(a = 2.0f, x[n], y[n]) out(y) bytes(8 * n)
__kernel void scale(int n, float a, __global const float *x, __global float *y) {
  const int i = get_global_id(0);
  for (volatile int spin = 0; spin < WORK; ++spin)
    ;
  if (i < n)
    y[i] = a * x[i];
}
