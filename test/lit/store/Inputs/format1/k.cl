#pragma tune param(GROUP: 4, 16) param(ROUNDS: 1, 3000) param(FLAW: 0, 1)
#define GROUP 4
#define ROUNDS 3000
#define FLAW 0
#pragma tune kernel(k) problem(n: 64, 256) block(GROUP) threads(n) args(a = 3, x[n], y[n])
__kernel void k(int n, int a, __global const int *x, __global int *y) {
  for (volatile int i = 0; i < ROUNDS; ++i) {}
  const int i = get_global_id(0);
  if (i < n)
    y[i] += a * x[i] + FLAW * (x[i] < 1000);
}
