#include <cassert>
#pragma tune param(BLOCK: 32, 64, 128)
#define BLOCK 128
#pragma tune param(DEPTH: 1, 2, 4)
constexpr int DEPTH = 1;

#pragma tune kernel(firsts) problem(n: 1000) block(BLOCK) threads(n) shared(DEPTH * 20000)
#pragma tune args(x[n], heads[ceil_div(n, BLOCK)]) scratch(heads)
__global__ void firsts(int n, float *x, float *heads) {
  extern __shared__ float staged[];
  const int i = blockIdx.x * BLOCK + threadIdx.x;
  if (i < n)
    x[i] = staged[threadIdx.x * DEPTH] = x[i] + 1;
  if (threadIdx.x == 0)
    heads[blockIdx.x] = staged[0];
}
// between
void run(int n, float *x) {
  const int blocks = (n + BLOCK - 1) / BLOCK;
  float *heads;
  cudaMalloc(&heads, blocks * sizeof(float));
  // before
  firsts<<<blocks, BLOCK, DEPTH * 20000>>>(n, x, heads);
}
