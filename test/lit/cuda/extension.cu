// A PyTorch extension, where PyTorch is not installed.
// RUN: pragmatune check %s --device cpu -- -D__CUDA_NO_HALF_OPERATORS__ | FileCheck %s
// RUN: %if nvrtc %{ pragmatune check %s --arch sm_90 -- -D__CUDA_NO_HALF_OPERATORS__ | FileCheck %s %}
// RUN: %if hiprtc %{ pragmatune check %s --arch gfx90a | FileCheck %s %}
// CHECK: gelu_kernel<half> on {{.*}}: 2 ok
#include <ATen/cuda/CUDAContext.h>
#include <torch/extension.h>

#include "project/dispatch.h"

#define CHECK_INPUT(x) TORCH_CHECK(x.is_cuda(), #x " must be on the GPU")

namespace {

__device__ __forceinline__ float gelu(float x) {
  return 0.5f * x * (1 + erff(x * M_SQRT1_2));
}

template <typename scalar_t>
__global__ void gelu_kernel(const scalar_t *__restrict__ in,
                            scalar_t *__restrict__ result, int64_t n) {
  const int64_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    result[i] = __float2half(gelu(__half2float(in[i])));
}

} // namespace

torch::Tensor gelu(const torch::Tensor &in) {
  CHECK_INPUT(in);
  auto result = torch::empty_like(in);
#pragma tune param(threads_per_block: 64, 128)
  const int threads_per_block = 128;
#pragma tune kernel(gelu_kernel<half>) problem(n: 300) args(in[n], result[n]) out(result)
#pragma tune block(threads_per_block) threads(n)
  AT_DISPATCH_REDUCED_FLOATING_TYPES(in.scalar_type(), "gelu", [&] {
    gelu_kernel<scalar_t><<<blocks(in), threads_per_block, 0, at::cuda::getCurrentCUDAStream()>>>(
        in.data_ptr<scalar_t>(), result.data_ptr<scalar_t>(), in.numel());
  });
  return result;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("gelu", &gelu, "GELU"); }
