// C = A * B on tensor cores, from sm_80 on. The matrices are row-major: A is m
// by k and B is k by n, both of halves, and C is of floats.
//
// A block walks along k, a slab at a time, and has STAGES slabs on their way to
// shared memory. Each warp keeps its tile of C in registers.

#include <cuda_fp16.h>

#pragma tune param(WARPS_M: 1, 2, 4) param(WARPS_N: 1, 2, 4)
constexpr int WARPS_M = 2;
constexpr int WARPS_N = 2;
#pragma tune param(WARP_M: 16, 32, 64) param(WARP_N: 16, 32, 64)
constexpr int WARP_M = 32;
constexpr int WARP_N = 32;
#pragma tune param(SLAB: 16, 32, 64) param(STAGES: 2, 3, 4)
constexpr int SLAB = 32;
constexpr int STAGES = 2;
// Spreads the rows that one ldmatrix reads over the banks.
#pragma tune param(PAD: 0, 8)
constexpr int PAD = 8;

constexpr int THREADS = 32 * WARPS_M * WARPS_N;
constexpr int TILE_M = WARPS_M * WARP_M;
constexpr int TILE_N = WARPS_N * WARP_N;
constexpr int STAGE_HALVES = TILE_M * (SLAB + PAD) + SLAB * (TILE_N + PAD);

// A copy moves eight halves. The sums have to fit the registers of a block.
#pragma tune restrict(n % 8 == 0 && k % 8 == 0)
#pragma tune restrict(TILE_M * TILE_N <= 32768)

__device__ unsigned shared_address(const half *pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

/// Starts to copy a window of a matrix. What lies outside the matrix is zero.
template <int Height, int Width>
__device__ void start_copy(half *to, const half *matrix, int rows, int columns,
                           int top, int left) {
  for (int i = threadIdx.x * 8; i < Height * Width; i += THREADS * 8) {
    const int y = top + i / Width, x = left + i % Width;
    const bool inside = y < rows && x < columns;
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(
                     shared_address(to + i / Width * (Width + PAD) + i % Width)),
                 "l"(matrix + (inside ? (size_t)y * columns + x : 0)),
                 "r"(inside ? 16 : 0)
                 : "memory");
  }
}

__device__ void multiply_add(float (&sum)[4], const unsigned (&a)[4],
                             unsigned b0, unsigned b1) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
      "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

#pragma tune kernel(hgemm) \
    problem(m, n, k: (device.is_cpu ? 130 : 4090, device.is_cpu ? 120 : 4088, \
                      device.is_cpu ? 328 : 4072))
#pragma tune block(THREADS) grid(ceil_div(n, TILE_N), ceil_div(m, TILE_M))
#pragma tune shared(STAGES * STAGE_HALVES * 2)
#pragma tune args(a[m * k], b[k * n], c[m * n]) out(c) flops(2.0 * m * n * k)
#pragma tune reference(hgemm_reference, "reference.cpp") tolerance(1e-3, 1e-2)
__global__ void __launch_bounds__(THREADS)
    hgemm(int m, int n, int k, const half *__restrict__ a,
          const half *__restrict__ b, float *__restrict__ c) {
  extern __shared__ __align__(16) half stages[];
  const int top = blockIdx.y * TILE_M, left = blockIdx.x * TILE_N;
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  const int warp_top = warp / WARPS_N * WARP_M;
  const int warp_left = warp % WARPS_N * WARP_N;
  const int slabs = (k + SLAB - 1) / SLAB;
  float sum[WARP_M / 16][WARP_N / 8][4] = {};

  // The first passes only fill the stages. Each pass commits a group of copies,
  // even an empty one, so that a fixed number of groups is in flight.
  for (int slab = 1 - STAGES; slab < slabs; ++slab) {
    asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
    __syncthreads();
    if (const int next = slab + STAGES - 1; next < slabs) {
      half *to = stages + next % STAGES * STAGE_HALVES;
      start_copy<TILE_M, SLAB>(to, a, m, k, top, next * SLAB);
      start_copy<SLAB, TILE_N>(to + TILE_M * (SLAB + PAD), b, k, n, next * SLAB,
                               left);
    }
    asm volatile("cp.async.commit_group;" ::: "memory");
    if (slab < 0)
      continue;

    const half *slab_a = stages + slab % STAGES * STAGE_HALVES;
    const half *slab_b = slab_a + TILE_M * (SLAB + PAD);
    // Each lane points to half a row of a square of 16 by 16.
    const int row = lane % 16, column = lane / 16 * 8;
#pragma unroll
    for (int step = 0; step < SLAB; step += 16) {
      unsigned from_a[WARP_M / 16][4];
#pragma unroll
      for (int i = 0; i < WARP_M / 16; ++i)
        asm volatile(
            "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
            : "=r"(from_a[i][0]), "=r"(from_a[i][1]), "=r"(from_a[i][2]),
              "=r"(from_a[i][3])
            : "r"(shared_address(slab_a +
                                 (warp_top + i * 16 + row) * (SLAB + PAD) +
                                 step + column)));
#pragma unroll
      for (int j = 0; j < WARP_N / 16; ++j) {
        unsigned from_b[4];
        asm volatile(
            "ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, "
            "[%4];"
            : "=r"(from_b[0]), "=r"(from_b[1]), "=r"(from_b[2]), "=r"(from_b[3])
            : "r"(shared_address(slab_b + (step + row) * (TILE_N + PAD) +
                                 warp_left + j * 16 + column)));
#pragma unroll
        for (int i = 0; i < WARP_M / 16; ++i) {
          multiply_add(sum[i][2 * j], from_a[i], from_b[0], from_b[1]);
          multiply_add(sum[i][2 * j + 1], from_a[i], from_b[2], from_b[3]);
        }
      }
    }
  }

#pragma unroll
  for (int i = 0; i < WARP_M / 16; ++i)
#pragma unroll
    for (int j = 0; j < WARP_N / 8; ++j)
#pragma unroll
      for (int lower = 0; lower < 2; ++lower) {
        const int y = top + warp_top + i * 16 + lower * 8 + lane / 4;
        const int x = left + warp_left + j * 8 + lane % 4 * 2;
        if (y < m && x < n)
          *reinterpret_cast<float2 *>(c + (size_t)y * n + x) =
              make_float2(sum[i][j][2 * lower], sum[i][j][2 * lower + 1]);
      }
}
