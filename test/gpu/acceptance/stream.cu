// A whole program, which prints its own kernel's time in milliseconds. It is
// built as CUDA, or as HIP once its `cuda` prefixes are replaced.
#include <algorithm>
#include <cstdio>
#include <cuda_runtime.h>
#include <vector>

#pragma tune param(BLOCK: pow2(32, 1024))
#define BLOCK 32
#pragma tune param(ITEMS: pow2(1, 8))
constexpr int ITEMS = 1;

#pragma tune kernel(triad) problem(n: device.is_cpu ? 1 << 12 : 1 << 26)
#pragma tune block(BLOCK) grid(ceil_div(n, BLOCK * ITEMS)) bytes(12 * n)
#pragma tune args(a = 3.0f, x[n], y[n], z[n]) out(z) reference(triadOnHost)
__global__ void triad(int n, float a, const float *x, const float *y,
                      float *z) {
#pragma unroll
  for (int item = 0; item < ITEMS; ++item) {
    const int i = (blockIdx.x * ITEMS + item) * BLOCK + threadIdx.x;
    if (i < n)
      z[i] = a * x[i] + y[i];
  }
}

void triadOnHost(int n, float a, const float *x, const float *y, float *z) {
  for (int i = 0; i < n; ++i)
    z[i] = a * x[i] + y[i];
}

int main() {
  const int n = 1 << 26, blocks = (n + BLOCK * ITEMS - 1) / (BLOCK * ITEMS);
  std::vector<float> input(n);
  for (int i = 0; i < n; ++i)
    input[i] = (i * 2654435761u >> 8) * 0x1p-23f - 1;
  float *buffers[3];
  for (float *&buffer : buffers) {
    cudaMalloc(&buffer, n * sizeof(float));
    cudaMemcpy(buffer, input.data(), n * sizeof(float), cudaMemcpyHostToDevice);
  }
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  const int launches = 20;
  std::vector<float> times(31);
  for (float &time : times) {
    cudaEventRecord(start);
    for (int launch = 0; launch < launches; ++launch)
      triad<<<blocks, BLOCK>>>(n, 3.0f, buffers[0], buffers[1], buffers[2]);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&time, start, stop);
  }
  if (const cudaError_t status = cudaGetLastError()) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
    return 1;
  }
  std::sort(times.begin(), times.end());
  std::printf("%g\n", times[times.size() / 2] / launches);
}
