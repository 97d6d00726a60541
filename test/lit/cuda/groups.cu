// Cooperative groups, and dynamic shared memory above 48 KiB.
// RUN: pragmatune check %s --device cpu | FileCheck %s
// RUN: %if nvrtc %{ pragmatune check %s --arch sm_90 | FileCheck %s %}
// CHECK: sum on {{.*}}: 2 ok
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <numeric>
namespace cg = cooperative_groups;

void sum_host(int n, const int *x, int *total) { *total = std::accumulate(x, x + n, *total); }

#pragma tune param(TILE: 8, 32)
constexpr int TILE = 32;

#pragma tune kernel(sum) problem(n: 16384) block(64) grid(1) shared(n * sizeof(int))
#pragma tune args(x[n] = i % 7, total[1] = 0) reference(sum_host)
__global__ void sum(int n, const int *x, int *total) {
  extern __shared__ int staged[];
  const cg::thread_block block = cg::this_thread_block();
  for (int i = block.thread_rank(); i < n; i += block.size())
    staged[n - 1 - i] = x[i];
  block.sync();
  int mine = 0;
  for (int i = block.thread_rank(); i < n; i += block.size())
    mine += staged[i];
  const auto tile = cg::tiled_partition<TILE>(block);
  mine = cg::reduce(tile, mine, cg::plus<int>());
  if (tile.thread_rank() == 0)
    atomicAdd(total, mine);
}
