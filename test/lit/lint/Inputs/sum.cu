#pragma tune param(BLOCK: pow2(32, 256))
#define BLOCK 256
#pragma tune param(ITEMS: 1, 2, 4)
constexpr int ITEMS = 1;
// top

#pragma tune kernel(sum) problem(n: 10000) block(BLOCK) grid(ceil_div(n, BLOCK * ITEMS))
#pragma tune args(x[n], total[1] = 0)
__global__ void sum(int n, const float *x, float *total) {
  __shared__ float part[BLOCK];
  const int t = threadIdx.x;
  float own = 0;
  // body
  for (int k = 0; k < ITEMS; ++k)
    if (int i = (blockIdx.x * ITEMS + k) * BLOCK + t; i < n)
      own += x[i];
  part[t] = own;
  for (int s = BLOCK / 2; s > 0; s /= 2) {
    __syncthreads();
    if (t < s)
      part[t] += part[t + s];
  }
  if (t == 0)
    atomicAdd(total, part[0]);
}

void run(int n, const float *x, float *total) {
  const int blocks = (n + BLOCK * ITEMS - 1) / (BLOCK * ITEMS);
  sum<<<blocks, BLOCK>>>(n, x, total);
}
