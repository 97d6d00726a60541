// Copies a matrix of 64 by 64, whose tiles the tensor memory accelerator loads.
#include <cuda.h>
#include <pragmatune/Driver.h>

#pragma tune param(ROWS: 4, 16)
constexpr int ROWS = 4;
#pragma tune kernel(load_tiles) block(32) grid(2, 64 / ROWS) driver(drive)
__global__ void load_tiles(const __grid_constant__ CUtensorMap from, float *to) {
  __shared__ __align__(128) float tile[ROWS][32];
  __shared__ unsigned long long barrier;
  const unsigned arrived = __cvta_generic_to_shared(&barrier);
  const int left = blockIdx.x * 32, top = blockIdx.y * ROWS;
  if (threadIdx.x == 0)
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;\n"
                 "fence.proxy.async;\n"
                 "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;\n"
                 "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%2], [%3, {%4, %5}], [%0];" ::"r"(arrived),
                 "r"(unsigned(sizeof tile)), "r"(unsigned(__cvta_generic_to_shared(tile))),
                 "l"(&from), "r"(left), "r"(top)
                 : "memory");
  __syncthreads();
  for (unsigned done = 0; !done;)
    asm volatile("{ .reg .pred p;\n"
                 "mbarrier.try_wait.parity.shared::cta.b64 p, [%1], 0;\n"
                 "selp.u32 %0, 1, 0, p; }"
                 : "=r"(done)
                 : "r"(arrived)
                 : "memory");
  for (int row = 0; row < ROWS; ++row)
    to[(top + row) * 64 + left + threadIdx.x] = tile[row][threadIdx.x];
}

void drive(pragmatune::Driver &run) {
  std::vector<float> matrix(64 * 64);
  for (std::size_t i = 0; i < matrix.size(); ++i)
    matrix[i] = i;
  const auto to = run.buffer<float>(matrix.size());
  const auto rows = run.value<std::size_t>("ROWS");
  run.launch("load_tiles", run.tensorMap(run.buffer(matrix), {{64, 64}, {32, rows}}), to);
  run.compare(to, [&] { return matrix; });
}
