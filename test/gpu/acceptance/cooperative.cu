// Reverses a buffer in place, which takes a barrier for the whole grid. The
// program launches it through the tuned header, and fails unless that works.
#include <cooperative_groups.h>
#include <cuda_runtime.h>

#pragma tune param(BLOCK: 64, 128, 256)
#ifndef BLOCK
#define BLOCK 64
#endif
#pragma tune kernel(reverse) problem(n: 1024) block(BLOCK) threads(n) args(x[n])
#pragma tune reference(reverseOnHost)
__global__ void reverse(int n, float *x) {
  const int i = blockIdx.x * BLOCK + threadIdx.x;
  const float mine = i < n ? x[i] : 0;
  cooperative_groups::this_grid().sync();
  if (i < n)
    x[n - 1 - i] = mine;
}

void reverseOnHost(int n, float *x) {
  for (int i = 0; i < n / 2; ++i) {
    const float mine = x[i];
    x[i] = x[n - 1 - i];
    x[n - 1 - i] = mine;
  }
}

#ifdef TUNED_RUNTIME_
int main() {
  float host[1024], *x;
  for (int i = 0; i < 1024; ++i)
    host[i] = i;
  cudaMalloc(&x, sizeof host);
  cudaMemcpy(x, host, sizeof host, cudaMemcpyHostToDevice);
  TUNED_reverse_LAUNCH(tuned_reverse_current(1024), 0, 1024L, x);
  cudaMemcpy(host, x, sizeof host, cudaMemcpyDeviceToHost);
  return cudaGetLastError() != cudaSuccess || host[0] != 1023 || host[1023] != 0;
}
#endif
