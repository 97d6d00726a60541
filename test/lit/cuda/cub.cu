// CUB's block primitives, beside Thrust on the host, with a tunable whose name
// CUB's own templates use.
// RUN: %if nvrtc %{ pragmatune check %s --arch sm_90 -- -DT=32 | FileCheck %s %}
// RUN: pragmatune check %s --device cpu | FileCheck %s --check-prefix=CPU
// CHECK: total<int> on sm_90: 2 ok
// CPU: total<int> on cpu: 2 ok
#include <cub/cub.cuh>
#include <thrust/device_vector.h>

#pragma tune param(T: 32, 128) default(32)
#pragma tune kernel(total<int>) block(T) threads(256) args(x[256], sum[1] = 0)
template <typename V> __global__ void total(const V *x, V *sum) {
  using Reduce = cub::BlockReduce<V, T>;
  __shared__ typename Reduce::TempStorage storage;
  const V part = Reduce(storage).Sum(x[blockIdx.x * T + threadIdx.x]);
  if (threadIdx.x == 0)
    atomicAdd(sum, part);
}

int main() { thrust::device_vector<int> x(256); }
