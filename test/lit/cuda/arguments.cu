// Struct, vector, half and bf16 arguments, and a `__constant__` symbol.
// RUN: pragmatune check %s --device cpu | FileCheck %s
// RUN: %if nvrtc %{ pragmatune check %s --arch sm_90 | FileCheck %s %}
// CHECK: blend on {{.*}}: 2 ok
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <iostream>

struct Window {
  int first;
  double gain;
  void print() const { std::cout << first << ' ' << gain; }
};

__constant__ float weights[2];

void blend_host(Window w, float2 shift, half bias, const half2 *a,
                const __nv_bfloat16 *b, float4 *result, const float *weights) {
  for (int i = 0; i < 64; ++i)
    result[i] = make_float4(float(a[i].x) * weights[0], float(b[i]) * weights[1],
                            w.gain * (w.first + i), shift.y + float(bias));
}

#pragma tune param(BLOCK: 32, 64) default(32)
#pragma tune kernel(blend) block(BLOCK) threads(64) reference(blend_host) out(result)
#pragma tune args(w = {.first = 3, .gain = 0.5}, shift = {1, 2}, bias = 0.25)
#pragma tune args(a[64], b[64], result[64], weights[2] = i + 2)
__global__ void blend(Window w, float2 shift, half bias, const half2 *a,
                      const __nv_bfloat16 *b, float4 *result) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  result[i] = make_float4(__low2float(a[i]) * weights[0], __bfloat162float(b[i]) * weights[1],
                          w.gain * (w.first + i), shift.y + __half2float(bias));
}
