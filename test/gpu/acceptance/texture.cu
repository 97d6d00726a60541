// Copies a texture to a surface, through each setting of a sampler.
#include <pragmatune/Driver.h>

#pragma tune param(BLOCK: 1, 3)
constexpr int BLOCK = 1;
#pragma tune kernel(transfer) block(BLOCK) threads(3) driver(drive)
__global__ void transfer(cudaTextureObject_t from, cudaSurfaceObject_t to) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  for (int y = 0; y < 2; ++y) {
    const float2 v = tex2D<float2>(from, (x + 0.5f) / 3, (y + 0.5f) / 2);
    surf2Dwrite(make_short2(rintf(v.x * 32767), rintf(v.y * 32767)), to, 4 * x, y);
  }
}

void drive(pragmatune::Driver &run) {
  const std::vector<short> pixels{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, -12};
  const auto to = run.image(std::vector<short>(12), {3, 2});
  run.launch("transfer", run.image(pixels, {3, 2}, {pragmatune::Sampling::Mirror, true, true, true}), to);
  run.compare(to, [&] { return pixels; });
}
