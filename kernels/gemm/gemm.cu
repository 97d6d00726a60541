// C = A * B for row-major matrices of any size: A is m by k, and B is k by n.
// With `--language hip` it is HIP.
//
// A block computes one tile of C. Each thread keeps ROWS rows of COLUMNS runs
// in registers while the block walks along k, a slab at a time.

#pragma tune param(THREADS_X: 8, 16, 32) param(THREADS_Y: 4, 8, 16, 32)
constexpr int THREADS_X = 16;
constexpr int THREADS_Y = 16;
#pragma tune param(ROWS: pow2(1, 16)) param(COLUMNS: 1, 2, 4)
constexpr int ROWS = 2;
constexpr int COLUMNS = 2;
// Adjacent floats, which one instruction reads from shared memory.
#pragma tune param(RUN: 1, 2, 4)
constexpr int RUN = 1;
#pragma tune param(SLAB: 8, 16, 32)
constexpr int SLAB = 16;
// Spreads the transposed stores of A over the banks.
#pragma tune param(PAD: 0, 1, 4)
constexpr int PAD = 1;
// Whether the next slab is read into registers while this one is multiplied.
#pragma tune param(PREFETCH: false, true)
constexpr bool PREFETCH = false;

constexpr int THREADS = THREADS_X * THREADS_Y;
constexpr int TILE_M = THREADS_Y * ROWS;
constexpr int TILE_N = THREADS_X * COLUMNS * RUN;

static_assert(TILE_M * SLAB % THREADS == 0 && TILE_N * SLAB % THREADS == 0,
              "each thread copies an equal share of a slab");
// The sums have to fit the registers of a thread, and of a block.
#pragma tune restrict(ROWS * COLUMNS * RUN <= 128 && TILE_M * TILE_N <= 32768)
#pragma tune restrict((TILE_M + PAD + TILE_N) * SLAB * sizeof(float) <= 48 << 10)

/// One thread's share of a Height by Width window of a matrix.
template <int Height, int Width> struct Share {
  static constexpr int Count = Height * Width / THREADS;
  float values[Count];

  __device__ static int index(int i) {
    return i * THREADS + threadIdx.y * THREADS_X + threadIdx.x;
  }
  __device__ static int row(int i) { return index(i) / Width; }
  __device__ static int column(int i) { return index(i) % Width; }

  /// What lies outside the matrix is zero.
  __device__ void read(const float *matrix, int rows, int columns, int top,
                       int left) {
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const int y = top + row(i), x = left + column(i);
      values[i] =
          y < rows && x < columns ? matrix[(size_t)y * columns + x] : 0.0f;
    }
  }
};

struct alignas(RUN * sizeof(float)) Run {
  float lanes[RUN];
};

#pragma tune kernel(gemm) \
    problem(m, n, k: (device.is_cpu ? 130 : 2040, device.is_cpu ? 124 : 2044, \
                      device.is_cpu ? 100 : 2036))
#pragma tune block(THREADS_X, THREADS_Y)
#pragma tune grid(ceil_div(n, TILE_N), ceil_div(m, TILE_M))
#pragma tune args(a[m * k], b[k * n], c[m * n]) out(c) flops(2.0 * m * n * k)
#pragma tune reference(gemm_reference, "reference.cpp") tolerance(1e-4, 1e-3)
__global__ void __launch_bounds__(THREADS)
    gemm(int m, int n, int k, const float *__restrict__ a,
         const float *__restrict__ b, float *__restrict__ c) {
  alignas(16) __shared__ float slab_a[SLAB][TILE_M + PAD];
  __shared__ Run slab_b[SLAB][TILE_N / RUN];
  const int top = blockIdx.y * TILE_M, left = blockIdx.x * TILE_N;
  Share<TILE_M, SLAB> next_a;
  Share<SLAB, TILE_N> next_b;
  Run sum[ROWS][COLUMNS] = {};

  for (int start = 0; start < k; start += SLAB) {
    if (!PREFETCH || start == 0) {
      next_a.read(a, m, k, top, start);
      next_b.read(b, k, n, start, left);
    }
#pragma unroll
    for (int i = 0; i < next_a.Count; ++i)
      slab_a[next_a.column(i)][next_a.row(i)] = next_a.values[i];
#pragma unroll
    for (int i = 0; i < next_b.Count; ++i) {
      const int x = next_b.column(i);
      slab_b[next_b.row(i)][x / RUN].lanes[x % RUN] = next_b.values[i];
    }
    __syncthreads();
    if (PREFETCH) {
      next_a.read(a, m, k, top, start + SLAB);
      next_b.read(b, k, n, start + SLAB, left);
    }

#pragma unroll
    for (int step = 0; step < SLAB; ++step)
#pragma unroll
      for (int j = 0; j < COLUMNS; ++j) {
        const Run from_b = slab_b[step][j * THREADS_X + threadIdx.x];
#pragma unroll
        for (int i = 0; i < ROWS; ++i)
#pragma unroll
          for (int lane = 0; lane < RUN; ++lane)
            sum[i][j].lanes[lane] +=
                slab_a[step][threadIdx.y * ROWS + i] * from_b.lanes[lane];
      }
    __syncthreads();
  }

#pragma unroll
  for (int i = 0; i < ROWS; ++i)
#pragma unroll
    for (int j = 0; j < COLUMNS; ++j)
#pragma unroll
      for (int lane = 0; lane < RUN; ++lane) {
        const int y = top + threadIdx.y * ROWS + i;
        const int x = left + (j * THREADS_X + threadIdx.x) * RUN + lane;
        if (y < m && x < n)
          c[(size_t)y * n + x] = sum[i][j].lanes[lane];
      }
}
