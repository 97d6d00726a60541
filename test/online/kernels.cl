// SLOW does needless work, so that there is something to win.
#pragma tune param(SLOW: 0, 1) param(SKIP: 0, 1) restrict(!(SLOW && SKIP))
#define SLOW 1
#define SKIP 0

// SKIP is right only for data without a 7.
#pragma tune kernel(add) problem(n: 4096) block(16) threads(n) args(step = 1, x[n], y[n], room[16])
__kernel void add(int n, short step, __global const int *x, __local int *room, __global int *y) {
  const int i = get_global_id(0);
  if (i >= n)
    return;
  for (volatile int k = 0; k < SLOW * 300; ++k)
    room[i % 16] = k;
  if (!SKIP || x[i] != 7)
    y[i] += x[i] + step;
}

// HASTY is right only where x is not y.
#pragma tune param(HASTY: 0, 1)
#define HASTY 0
#pragma tune kernel(twice) problem(n: 4096) block(16) threads(n) args(x[n], y[n]) out(y)
__kernel void twice(int n, __global const int *x, __global int *y) {
  const int i = get_global_id(0), before = x[i];
  for (volatile int k = 0; k < !HASTY * 300; ++k)
    ;
  y[i] = 1;
  y[i] += HASTY ? x[i] : before;
}

#pragma tune param(GROUP: 1, 64)
#define GROUP 1
typedef struct {
  char tag;
  float2 at;
} Spot;

#pragma tune kernel(place) problem(count: 256) block(GROUP) threads(count)
#pragma tune args(stride = 2, group = GROUP, spots[count * stride], xs[count]) out(xs)
__kernel void place(int stride, int group, __global const Spot *spots, __global float *xs) {
  const int i = get_group_id(0) * group + get_local_id(0);
  xs[i] = spots[i * stride].at.x;
}
