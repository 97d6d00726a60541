#pragma tune param(BLOCK: 64, 96, 128, 160, 192, 512) default(512)
#pragma tune kernel(scale) problem(n: 4096) block(BLOCK) threads(n) args(a = 2.0f, x[n])
__global__ void scale(int n, float a, float *x) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  // One variant is wrong.
  if (i < n)
    x[i] *= a + (blockDim.x == 128 && i == 77);
}
