#define TILE 16
#define BOTH 64
#define PAIR 128
__global__ void tiled(int n, float *x) {
  for (int t = 0; t < n / TILE; ++t)
    x[t * TILE + threadIdx.x] += 1;
}
__global__ void unguarded(float *x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
__global__ void row(int columns, float *x) {
  if (threadIdx.x < columns)
    x[blockIdx.x * columns + threadIdx.x] += 1;
}
#define GUARDED(name)                                                          \
  __global__ void name(int n, float *x) {                                      \
    if (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n)                  \
      x[i] += 1;                                                               \
  }
__global__ void channels(int n, float *x) {
  if (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n / 16)
    x[i] += 1;
}
__global__ void stepped(int columns, float *x) {
  for (int i = threadIdx.x; i < columns; i += 64)
    x[blockIdx.x * columns + i] += 64;
}
GUARDED(shifted)
GUARDED(shared)
GUARDED(plain)
GUARDED(spare)
GUARDED(fixed)
GUARDED(capped)
__global__ void rare(int n, float *x) {
  if (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n)
    x[i] += threadIdx.x;
}

int main(int argc, char **) {
  const int n = 2048;
  float *x;
  cudaMalloc(&x, n * sizeof(float));
  tiled<<<1, dim3(TILE, 2)>>>(n, x);
  unguarded<<<(n + 127) / 128, 128>>>(x);
  row<<<4, 256>>>(48, x);
  channels<<<(n / 16 + 15) / 16, 16>>>(n, x);
  shifted<<<(n + 255) >> 8, 256>>>(n, x);
  stepped<<<4, 64>>>(512, x);
  shared<<<(n + BOTH - 1) / BOTH, BOTH>>>(n, x);
  plain<<<(n + PAIR - 1) / PAIR, PAIR>>>(n, x);
  fixed<<<64, 256>>>(n, x);
  capped<<<min((n + 255) / 256, 64), 256>>>(n, x);
  if (argc > 1) {
    rare<<<(n + BOTH - 1) / BOTH, BOTH>>>(n, x);
    spare<<<(n + PAIR - 1) / PAIR, PAIR>>>(n, x);
  }
}
