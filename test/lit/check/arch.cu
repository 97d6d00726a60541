// REQUIRES: nvrtc
// RUN: %{exit} 1 pragmatune check %s --arch sm_90 | FileCheck %s
// CHECK:      BLOCK KIB registers shared bytes spill bytes dynamic shared occupancy status
// CHECK-NEXT: 64 1 {{[1-9][0-9]*}} 256 0 1024 100% ok
// CHECK-NEXT: 64 100 {{[1-9][0-9]*}} 256 0 102400 6% ok
// CHECK:      launch_failed: BLOCK=64 KIB=227
// CHECK-NEXT: shared memory
// RUN: %{exit} 1 pragmatune check %s --arch sm_1000 2>&1 | grep "error: .*architecture 'sm_1000'"

#pragma tune param(BLOCK: 64) default(64) param(KIB: 1, 100, 227) default(1)
#pragma tune kernel(stage) block(BLOCK) grid(1) shared(KIB * 1024) args(x[64])
template <typename T> __device__ T swapped(T v) {
  __shared__ T tile[64];
  tile[threadIdx.x] = v;
  __syncthreads();
  return tile[63 - threadIdx.x];
}
__global__ void stage(float *x) {
  extern __shared__ float more[];
  more[threadIdx.x] = x[threadIdx.x];
  x[threadIdx.x] = swapped(more[threadIdx.x]);
}
