// RUN: cp %s reduce.cu
// RUN: %{exit} 1 pragmatune check reduce.cu --device cpu > report
// RUN: FileCheck %s < report
// CHECK:      wrong: BLOCK=48
// CHECK-NEXT: total[0] is {{[0-9]+}}, expected {{[0-9]+}}
// CHECK-NEXT: pragmatune check reduce.cu --device cpu --set BLOCK=48
// CHECK:      wrong: BLOCK=96
// CHECK:      all have BLOCK not a power of two
// CHECK-NEXT: #pragma tune restrict((BLOCK & (BLOCK - 1)) == 0)
// CHECK-NEXT: sum on cpu: 2 ok, 2 wrong (the whole space)
// RUN: not test -e .pragmatune
//
// The command reproduces the failure, and the restriction cures it.
// RUN: %{exit} 1 $(grep -m1 'pragmatune check' report) --keep kept --json | %{json} \
// RUN:   '[(f["config"], f["status"]) for f in r["failures"]] == [({"BLOCK": 48}, "wrong")]' \
// RUN:   'sum(r["counts"].values()) == 1'
// RUN: grep 'BLOCK 48' kept/sum_BLOCK=48.cu && test -f kept/sum_BLOCK=48.log
// RUN: grep '#pragma' report >> reduce.cu
// RUN: pragmatune check reduce.cu --device cpu | grep '2 ok (the whole space)'
//
// `tune` uses the cpu device only when asked, and no GPU gets its results.
// RUN: %{exit} 1 env CUDA_VISIBLE_DEVICES= pragmatune tune reduce.cu 2>&1 | grep -e '--device cpu runs'
// RUN: pragmatune tune reduce.cu --device cpu --json 2>log | %{json} 'r["device"] == "cpu"'
// RUN: grep 'no guide to a GPU' log
// RUN: pragmatune rewrite reduce.cu --target sm_90 2>&1 | grep 'only results are for the cpu device'

#pragma tune param(BLOCK: 32, 48, 64, 96)
#define BLOCK 64

#pragma tune kernel(sum) problem(n: 1000) block(BLOCK) threads(n)
#pragma tune args(x[n], total[1] = 0) reference(sumOnHost)
__global__ void sum(int n, const int *x, int *total) {
  __shared__ int part[BLOCK];
  const int i = blockIdx.x * BLOCK + threadIdx.x;
  part[threadIdx.x] = i < n ? x[i] : 0;
  for (int half = BLOCK / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      part[threadIdx.x] += part[threadIdx.x + half];
  }
  if (threadIdx.x == 0)
    atomicAdd(total, part[0]);
}

void sumOnHost(int n, const int *x, int *total) {
  for (int i = 0; i < n; ++i)
    *total += x[i];
}
