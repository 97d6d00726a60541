// Templates, namespaces, overloads and a tunable type.
// RUN: pragmatune check %s --device cpu | FileCheck %s
// RUN: %if nvrtc %{ pragmatune check %s --arch sm_90 | FileCheck %s %}
// RUN: %if hiprtc %{ pragmatune check %s --arch gfx90a | FileCheck %s %}
// CHECK: blas::scale<Pack, Times> on {{.*}}: 2 ok
#include <type_traits>

namespace blas {
namespace detail {
__device__ float times(float v, float a) { return v * a; }
__device__ float4 times(float4 v, float a) {
  return make_float4(v.x * a, v.y * a, v.z * a, v.w * a);
}
} // namespace detail

struct Times {
  template <typename T> __device__ T operator()(T v) const { return detail::times(v, 3); }
};

#pragma tune param(Pack: float, float4)
using Pack = float;

__global__ void scale(int n, double *x) { x[n] = 0; }

void expected(int n, float *x) {
  for (int i = 0; i < n; ++i)
    x[i] *= 3;
}

#pragma tune kernel(scale<Pack, Times>) problem(n: 512) args(x[n]) reference(expected)
#pragma tune block(32) threads(n * sizeof(float) / sizeof(Pack))
template <typename T, typename Op> __global__ void scale(int n, float *x) {
  static_assert(!std::is_same<T, double>::value, "");
  T &v = reinterpret_cast<T *>(x)[blockIdx.x * blockDim.x + threadIdx.x];
  v = Op()(v);
}
template __global__ void scale<float, Times>(int, float *);
} // namespace blas
