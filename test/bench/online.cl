// Bound by arithmetic, so that its time is steady enough to show a loss of a few
// percent.
#pragma tune param(X: pow2(1, 64)) param(Y: pow2(1, 64)) restrict(X * Y == 64 || X * Y == 256)
#define X 1
#define Y 64

#define STEP(v) v = 3.7f * v * (1 - v)
#define FOUR(statement) statement, statement, statement, statement

#pragma tune kernel(iterate) problem(n: 512) block(X, Y) threads(n, n)
#pragma tune args(a[n * n], b[n * n]) out(b)
__kernel void iterate(int n, __global const float *a, __global float *b) {
  const size_t i = get_global_id(1) * n + get_global_id(0);
  float v = a[i];
  FOUR(FOUR(FOUR(STEP(v))));
  b[i] = v;
}
