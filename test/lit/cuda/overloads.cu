// One of several kernels of a name, with a host wrapper of that name too.
// RUN: pragmatune check %s --device cpu | FileCheck %s
// RUN: %if nvrtc %{ pragmatune check %s --arch sm_90 | FileCheck %s %}
// RUN: %if hiprtc %{ pragmatune check %s --arch gfx90a | FileCheck %s %}
// CHECK: ops::fill on {{.*}}: 2 ok
#include <vector>

namespace ops {
#pragma tune param(real: float, double)
using real = float;

__global__ void fill(int *x) { x[threadIdx.x] = 1; }

void expected(real *x) {
  for (int i = 0; i < 32; ++i)
    x[i] = 2;
}

#pragma tune kernel(fill) block(32) grid(1) args(x[32]) out(x) reference(expected)
__global__ void fill(real *x) { x[threadIdx.x] = 2; }

__global__ void fill(short *x) { x[threadIdx.x] = 3; }

void fill(std::vector<real> &x) { fill<<<1, 32>>>(x.data()); }
} // namespace ops
