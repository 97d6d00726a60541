// A whole program, which prints its own kernel's time in milliseconds. It is
// built as CUDA, or as HIP once its `cuda` prefixes are replaced.
#include <algorithm>
#include <cstdio>
#include <cuda_runtime.h>
#include <vector>

// The acceptance run edits these two. A staged kernel goes through shared memory.
#define COUNT 67108864
#define STAGED 0

#pragma tune param(BLOCK: pow2(32, 1024))
#define BLOCK 32
#pragma tune param(ITEMS: pow2(1, 8))
constexpr int ITEMS = 1;

#pragma tune kernel(triad) problem(n: COUNT)
#pragma tune block(BLOCK) grid(ceil_div(n, BLOCK * ITEMS)) bytes(12 * n)
#pragma tune args(a = 3.0f, x[n], y[n], z[n]) out(z) reference(triadOnHost)
__global__ void triad(int n, float a, const float *x, const float *y,
                      float *z) {
  const int first = blockIdx.x * ITEMS * BLOCK;
#if STAGED
  __shared__ float tile[ITEMS * BLOCK];
#pragma unroll
  for (int item = 0; item < ITEMS; ++item) {
    const int at = item * BLOCK + (BLOCK - 1 - threadIdx.x);
    if (first + at < n)
      tile[at] = x[first + at];
  }
  __syncthreads();
#else
  const float *tile = x + first;
#endif
#pragma unroll
  for (int item = 0; item < ITEMS; ++item) {
    const int at = item * BLOCK + threadIdx.x;
    if (first + at < n)
      z[first + at] = a * tile[at] + y[first + at];
  }
}

void triadOnHost(int n, float a, const float *x, const float *y, float *z) {
  for (int i = 0; i < n; ++i)
    z[i] = a * x[i] + y[i];
}

int main() {
  const int n = COUNT, blocks = (n + BLOCK * ITEMS - 1) / (BLOCK * ITEMS);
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
  const int launches = 100, lead = 20;
  std::vector<float> times(31);
  for (float &time : times) {
    // The first few keep the device busy while the rest are sent.
    for (int launch = -lead; launch < launches; ++launch) {
      if (launch == 0)
        cudaEventRecord(start);
      triad<<<blocks, BLOCK>>>(n, 3.0f, buffers[0], buffers[1], buffers[2]);
    }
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
