// Device code that needs the host's C++ library goes to nvcc.
// REQUIRES: nvrtc, nvcc
// RUN: not pragmatune check %s --arch sm_90
// RUN: env -u NVCC_PREPEND_FLAGS pragmatune check %s --arch sm_90 | FileCheck %s
// What was compiled under other flags is not taken from the cache.
// RUN: not pragmatune check %s --arch sm_90
// CHECK: pick on sm_90: 1 ok
#include <array>

#pragma tune param(N: 4)
constexpr int N = 4;

#pragma tune kernel(pick) block(32) grid(1) args(x[32])
__global__ void pick(int *x) {
  constexpr std::array<int, N> primes{2, 3, 5, 7};
  x[threadIdx.x] = primes[threadIdx.x % N];
}
