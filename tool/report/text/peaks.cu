// As close as a kernel comes to the device's bandwidth, and to its arithmetic.

#pragma tune param(GROUP: 128, 256, 512) param(PASSES: 4, 16)
constexpr int GROUP = 256;
constexpr int PASSES = 16;

#pragma tune kernel(bandwidth) problem(n: device.is_cpu ? 1 << 22 : 1 << 27)
#pragma tune block(GROUP) threads(n / 4 / PASSES) bytes(4 * n)
#pragma tune args(x[n / 4] = 1, found[1] = 0)
__global__ void bandwidth(const float4 *__restrict__ x, float *found) {
  x += blockIdx.x * GROUP * PASSES + threadIdx.x;
  float sum = 0;
#pragma unroll
  for (int i = 0; i < PASSES; ++i) {
    const float4 run = x[i * GROUP];
    sum += run.x + run.y + run.z + run.w;
  }
  if (sum != 4 * PASSES || blockIdx.x + threadIdx.x == 0)
    *found += sum / (4 * PASSES);
}

constexpr int CHAINS = 12, LENGTH = 4096;
#pragma tune param(UNROLL: 8, 64)
constexpr int UNROLL = 8;

#pragma tune kernel(arithmetic) problem(n: device.is_cpu ? 1 << 11 : 1 << 20)
#pragma tune block(256) threads(n) args(x[n]) flops(2 * n * CHAINS * LENGTH)
__global__ void arithmetic(float *x) {
  x += blockIdx.x * blockDim.x + threadIdx.x;
  float chains[CHAINS], sum = 0;
#pragma unroll
  for (int i = 0; i < CHAINS; ++i)
    chains[i] = *x + i;
#pragma unroll UNROLL
  for (int step = 0; step < LENGTH; ++step)
#pragma unroll
    for (int i = 0; i < CHAINS; ++i)
      chains[i] = chains[i] * 0.999f + 0.001f;
#pragma unroll
  for (int i = 0; i < CHAINS; ++i)
    sum += chains[i];
  *x = sum;
}
