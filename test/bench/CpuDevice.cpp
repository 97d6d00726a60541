// Times a tiled convolution on the cpu device against the same sums as a plain
// loop. The loop runs as a kernel of one thread, so that both have the same
// compiler and flags. Run it under `taskset -c 0` to compare on one core.

#include "runtime/backend/cpu/CpuBackend.h"

#include <algorithm>
#include <chrono>
#include <random>

using namespace pragmatune;

namespace {

constexpr int Side = 2048, Tile = 16, Rounds = 9;
constexpr std::size_t Guard = 4096;

constexpr const char *Kernels = R"(
constexpr int Pitch = N + F - 1, Span = T + F - 1;
__constant__ float filter[F * F];

__global__ void tiled(const float *in, float *out) {
  __shared__ float tile[Span][Span];
  int tx = threadIdx.x, ty = threadIdx.y;
  int left = blockIdx.x * T, top = blockIdx.y * T;
  for (int y = ty; y < Span; y += T)
    for (int x = tx; x < Span; x += T)
      tile[y][x] = in[(top + y) * Pitch + left + x];
  __syncthreads();
  float sum = 0;
  for (int y = 0; y < F; ++y)
    for (int x = 0; x < F; ++x)
      sum += tile[ty + y][tx + x] * filter[y * F + x];
  out[(top + ty) * N + left + tx] = sum;
}

__global__ void plain(const float *in, float *out) {
  for (int row = 0; row < N; ++row)
    for (int column = 0; column < N; ++column) {
      float sum = 0;
      for (int y = 0; y < F; ++y)
        for (int x = 0; x < F; ++x)
          sum += in[(row + y) * Pitch + column + x] * filter[y * F + x];
      out[row * N + column] = sum;
    }
})";

std::vector<float> randomValues(std::size_t Count) {
  std::mt19937 Engine(Count);
  std::vector<float> Values(Count);
  std::ranges::generate(Values, [&] { return Engine() % 16; });
  return Values;
}

struct Contender {
  Contender(Device &Cpu, const char *Entry, int Filter, const Geometry &Shape)
      : Shape(Shape), Out(Cpu.allocate(sizeof(float) * Side * Side, Guard)) {
    auto Start = std::chrono::steady_clock::now();
    Code =
        Cpu.compile({Language::CUDA,
                     {"convolution.cu",
                      Kernels,
                      {fmt::format("-DN={}", Side), fmt::format("-DT={}", Tile),
                       fmt::format("-DF={}", Filter)}},
                     Entry,
                     {"filter"}});
    CompileTime = std::chrono::steady_clock::now() - Start;
    std::vector<float> Weights = randomValues(Filter * Filter);
    Code->setSymbol("filter", std::as_bytes(std::span(Weights)));
  }

  void run(const Memory &In) {
    const KernelArgument Arguments[] = {{&In}, {Out.get()}};
    Best = std::min(Best, Code->launch(Shape, Arguments).Milliseconds);
  }

  std::vector<float> output() const {
    std::vector<float> Values(Side * Side);
    Out->read(Guard, std::as_writable_bytes(std::span(Values)));
    return Values;
  }

  Geometry Shape;
  std::unique_ptr<Memory> Out;
  std::unique_ptr<Kernel> Code;
  std::chrono::duration<double, std::milli> CompileTime{};
  double Best = 1e300;
};

} // namespace

int main() {
  DeviceInfo Info = cpuBackend().Enumerate().front();
  std::unique_ptr<Device> Cpu = cpuBackend().Open(Info, {});
  fmt::print("{}; cores: {}\n", Info.Driver, Info.ComputeUnits);
  fmt::print("filter  loop ms  device ms  ratio  compile ms\n");
  for (int Filter : {3, 5, 7, 17}) {
    std::vector<float> Image =
        randomValues((Side + Filter - 1) * (Side + Filter - 1));
    auto In = Cpu->allocate(sizeof(float) * Image.size(), Guard);
    In->write(Guard, std::as_bytes(std::span(Image)));
    Contender Plain(*Cpu, "&plain", Filter, {});
    Contender Tiled(*Cpu, "&tiled", Filter,
                    {{Side / Tile, Side / Tile, 1}, {Tile, Tile, 1}, 2});
    for (int Round = 0; Round < Rounds; ++Round) {
      Plain.run(*In);
      Tiled.run(*In);
    }
    if (Plain.output() != Tiled.output()) {
      fmt::print(stderr, "the results differ\n");
      return 1;
    }
    fmt::print("{:6} {:8.1f} {:10.1f} {:6.2f} {:11.0f}\n", Filter, Plain.Best,
               Tiled.Best, Tiled.Best / Plain.Best, Tiled.CompileTime.count());
  }
}
