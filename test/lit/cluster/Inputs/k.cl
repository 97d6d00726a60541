// MODE 1 is wrong, 2 crashes and 3 hangs. WORK 0 is by far the fastest.
#pragma tune param(WORK: 0 to 11) param(MODE: 0 to 3) restrict(MODE == 0 || WORK == 5)
#define WORK 11
#define MODE 0
#pragma tune kernel(k) problem(n: 1024) block(16) threads(n) args(x[n], y[n]) out(y)
__kernel void k(int n, __global const float *x, __global float *y) {
  const long i = get_global_id(0);
  for (volatile int j = 0; j < (WORK ? 2000 + WORK * 50 : 0); j += MODE != 3)
    ;
  y[i + (MODE == 2 ? 1L << 44 : 0)] = 2 * x[i] + (MODE == 1);
}
