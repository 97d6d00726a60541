// WMMA, inline PTX, and an instruction that only sm_90a has.
// RUN: %if nvrtc %{ pragmatune check %s --arch sm_90 | FileCheck %s %}
// RUN: not pragmatune check %s --device cpu 2>&1 | FileCheck %s --check-prefix=CPU
// CHECK: multiply on sm_90: 2 ok
#include <mma.h>
using namespace nvcuda;

#pragma tune param(STEPS: 1, 2)
#define STEPS 1

#pragma tune kernel(multiply) block(128) grid(1) args(a[256], b[256], c[256]) out(c)
__global__ void multiply(const half *a, const half *b, float *c) {
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  unsigned lane;
  asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
  // CPU: tensor-cores.cu:[[@LINE+1]]: error: the cpu device cannot run {{.*}}wgmma
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
  wmma::fill_fragment(sum, lane);
  wmma::load_matrix_sync(left, a, 16);
  wmma::load_matrix_sync(right, b, 16);
  for (int i = 0; i < STEPS; ++i)
    wmma::mma_sync(sum, left, right, sum);
  wmma::store_matrix_sync(c, sum, 16, wmma::mem_row_major);
}
