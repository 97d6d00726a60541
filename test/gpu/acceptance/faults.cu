// Every faulty variant is faster than the right ones, 0 and 6.
#pragma tune param(MODE: 0 to 6)
#define MODE 0

#pragma tune kernel(twice) problem(n: 256) block(128) threads(n)
#pragma tune args(x[n], y[n]) out(y)
__global__ void twice(int n, const float *x, float *y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  // No compiler drops a reading of the clock.
  for (int spin = 0; spin < (MODE == 0 ? 4000 : MODE / 6 * 400); ++spin)
    if (clock64() == -1)
      return;
  y[i] = 2 * x[i] + (MODE == 1 && i == 77);
  if (MODE == 2 && i == 0)
    y[n] = 0;
  if (MODE == 3)
    y[(long long)n << 32] = 0;
  // Reading device memory keeps a compiler from dropping the loop.
  while (MODE == 4 && *(const volatile float *)x < 2)
    ;
#if MODE == 5
  undeclared();
#endif
}
