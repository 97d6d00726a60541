#pragma tune param(BLOCK: 64) default(64)
#pragma tune kernel(probe) block(BLOCK) grid(1) args(x[64])
__global__ void probe(int *x) { ++x[threadIdx.x]; }
