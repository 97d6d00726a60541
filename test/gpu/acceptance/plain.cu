// A program with no pragmas, whose block of 32 threads leaves a GPU half idle.
#include <cstdio>
#include <cuda_runtime.h>

#define COUNT 16777216

__global__ void advance(int n, float *x) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] += i % 7;
}

int main() {
  const int n = COUNT;
  float *x, last = 0, milliseconds = 0;
  cudaMalloc(&x, n * sizeof(float));
  cudaMemset(x, 0, n * sizeof(float));
  cudaEvent_t start, end;
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  cudaEventRecord(start, 0);
  for (int step = 0; step < 50; ++step)
    advance<<<(n + 31) / 32, 32>>>(n, x);
  cudaEventRecord(end, 0);
  cudaMemcpy(&last, x + n - 2, sizeof last, cudaMemcpyDeviceToHost);
  cudaEventElapsedTime(&milliseconds, start, end);
  printf("last %g\ntime %f ms\n", last, milliseconds);
}
