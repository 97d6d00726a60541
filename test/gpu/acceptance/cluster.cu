// Each block hands its part to the next of its cluster, through shared memory.
#include <cooperative_groups.h>

#pragma tune param(CLUSTER: 2, 8, 16)
#define CLUSTER 2
#pragma tune kernel(relay) block(128) grid(64) args(x[8192], y[8192]) out(y)
#pragma tune reference(relayOnHost)
__global__ void __cluster_dims__(CLUSTER, 1, 1) relay(const float *x, float *y) {
  __shared__ float part[128];
  const auto cluster = cooperative_groups::this_cluster();
  const unsigned rank = cluster.block_rank(), next = (rank + 1) % CLUSTER;
  part[threadIdx.x] = x[blockIdx.x * 128 + threadIdx.x];
  cluster.sync();
  y[(blockIdx.x - rank + next) * 128 + threadIdx.x] =
      cluster.map_shared_rank(part, next)[threadIdx.x];
  cluster.sync();
}

void relayOnHost(const float *x, float *y) {
  for (int i = 0; i < 8192; ++i)
    y[i] = x[i];
}
