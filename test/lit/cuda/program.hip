// A HIP program, for both vendors, with a kernel as its reference.
// RUN: pragmatune check %s --device cpu:64 | FileCheck %s
// RUN: %if hiprtc %{ pragmatune check %s --arch gfx90a | FileCheck %s %}
// RUN: %if nvrtc %{ pragmatune check %s --arch sm_90 | FileCheck %s %}
// CHECK: reverse on {{.*}}: 2 ok
#include <hip/hip_runtime.h>
#include <vector>

#pragma tune param(STAGE: 0, 1)
#define STAGE 0
__constant__ int offset;

__global__ void plain(const int *x, int *y) { y[threadIdx.x] = x[63 - threadIdx.x] + offset; }

#if STAGE
__device__ int mirrored(const int *x) {
  __shared__ int tile[64];
  tile[hipThreadIdx_x] = x[hipThreadIdx_x];
  __syncthreads();
  return tile[63 - hipThreadIdx_x];
}
#else
__device__ int mirrored(const int *x) { return x[63 - hipThreadIdx_x]; }
#endif

#pragma tune kernel(reverse) block(64) grid(1) args(x[64], y[64], offset = 5) out(y)
#pragma tune reference(plain)
__global__ void reverse(const int *x, int *y) { y[hipThreadIdx_x] = mirrored(x) + offset; }

int main() {
  std::vector<int> x(64);
  hipLaunchKernelGGL(reverse, dim3(1), dim3(64), 0, 0, x.data(), x.data());
  return hipDeviceSynchronize();
}
