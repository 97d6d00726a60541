// An application for the double of the CUDA driver. It calls until tuning ends,
// checks each output, and prints the configuration.

#include "plans.h"
#include "runtime/backend/gpu/Context.h"

#include <fmt/core.h>

#include <bit>
#include <numeric>
#include <thread>

using namespace pragmatune;

int main() {
  const GpuDriver Api(Vendor::Nvidia);
  Api.start();
  const Context Gpu(Api, 0);
  std::vector<float> Before(4096), After(Before.size());
  std::iota(Before.begin(), Before.end(), 1);
  const std::size_t Bytes = Before.size() * sizeof(float);
  GpuMemory Data(Gpu, Bytes, 0);
  OnlineKernel Scale(plan_scale(), {.Share = 1});
  for (int Call = 0; Call < 10 || !Scale.settled(); ++Call) {
    // The double aborts if this one gets anything but a launch.
    auto *Stream =
        std::bit_cast<CUstream_st *>(std::uintptr_t(Call % 2 ? 0xCA : 0));
    Data.write(0, std::as_bytes(std::span(Before)));
    Scale(Stream, Before.size(), 2, Data.address());
    Data.read(0, std::as_writable_bytes(std::span(After)));
    if (!std::ranges::equal(Before, After, {}, [](float X) { return 2 * X; }))
      return 1;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  fmt::print("{}\n", Scale.configuration());
}
