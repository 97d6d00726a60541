// A whole program: the standard library, `main` and a launch.
// RUN: pragmatune check %s --device cpu --keep kept | FileCheck %s
// RUN: %if nvrtc %{ pragmatune check %s --arch sm_90 | FileCheck %s %}
// RUN: %if hiprtc %{ pragmatune check %s --arch gfx90a | FileCheck %s %}
// CHECK: saxpy on {{.*}}: 2 ok
// RUN: not grep -r -E 'vector|int main|cudaMalloc' kept
#include <cuda_runtime.h>
#include <iostream>
#include <vector>
using namespace std;

#define MUST(call) if ((call) != cudaSuccess) { cerr << #call << endl; return 1; }
#pragma tune param(ITEMS: 1, 4)
constexpr int ITEMS = 1;
const int n = 1000;
vector<float> y(n);

void saxpy_host(int n, float a, const float *x, float *y) {
  const vector<float> copy(x, x + n);
  for (int i = 0; i < n; ++i)
    y[i] += a * copy[i];
}

#pragma tune kernel(saxpy) problem(n: 1000) reference(saxpy_host)
#pragma tune block(64) grid(ceil_div(n, 64 * ITEMS)) args(a = 2.0f, x[n], y[n])
__global__ void saxpy(int n, float a, const float *x, float *y) {
  const int first = (blockIdx.x * blockDim.x + threadIdx.x) * ITEMS;
#pragma unroll
  for (int i = first; i < first + ITEMS; ++i)
    if (i < n)
      y[i] += a * x[i];
}

int main() {
  float *d;
  MUST(cudaMalloc(&d, 2 * n * sizeof(float)));
  saxpy<<<(n + 63) / 64, 64>>>(n, 2, d, d + n);
  MUST(cudaMemcpy(y.data(), d + n, n * sizeof(float), cudaMemcpyDeviceToHost));
  cout << y[0] << '\n';
}
