// MODE 1 is wrong, 2 does not compile, and 3 crashes.
#pragma tune param(MODE: 0 to 3) param(FLAG: false, true) param(SCALE: 0.5, 2.0)
#define MODE 0
#define FLAG 0
#define SCALE 0.5
#pragma tune param(real: float, double) restrict(MODE == 0 || (real == float && !FLAG && SCALE < 1))
typedef float real;

#pragma tune kernel(fill) problem(n: 64) block(8) threads(n) args(x[n]) out(x)
__kernel void fill(int n, __global int *x) {
  x[get_global_id(0)] = (real)SCALE * (FLAG + 1) > 0 ? MODE == 1 : 5;
#if MODE == 2
  "=1+1", no;
#elif MODE == 3
  *(volatile __global int *)(8 * (ulong)n) = 1;
#endif
}
