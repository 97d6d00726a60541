#include "runtime/backend/gpu/Timer.h"

#include <algorithm>

namespace pragmatune {
namespace {

// Reading evicts as well as writing does, and leaves the timed kernel no dirty
// lines to write back.
constexpr const char *HelperSource = R"(
extern "C" __global__ void pragmatune_helper(long long Cycles, uint4 *Data,
                                             unsigned long long Count) {
  unsigned Sum = 0;
  for (unsigned long long I = blockIdx.x * blockDim.x + threadIdx.x; I < Count;
       I += gridDim.x * blockDim.x) {
    const uint4 Item = Data[I];
    Sum += Item.x ^ Item.y ^ Item.z ^ Item.w;
  }
  if (Sum == 0x9e3779b9u)
    Data[0].x = Sum;
  if (Cycles > 0) {
    // The bound holds where the counter is narrow and wraps, as on RDNA.
    const long long Began = clock64();
    for (long long Turn = 0; Turn < Cycles / 8 && clock64() - Began < Cycles;)
      ++Turn;
  }
}
)";

/// What an event resolves. No time is less, so that ratios are defined.
constexpr double ResolutionMs = 0.0005;

std::size_t bytesToFlush(const Context &Gpu, const DeviceInfo &Info) {
  // Replacement is not strictly by age, hence several times the size. HIP does
  // not report the Infinity Cache, of up to 256 MiB.
  const std::int64_t Wanted = std::max<std::int64_t>(
      4 * Gpu.Api.attribute(Gpu.Device, GpuDriver::L2Bytes),
      Gpu.Api.Maker == Vendor::Amd ? 512 << 20 : 1 << 20);
  return std::min(Wanted, Info.MemoryBytes / 16);
}

} // namespace

Timer::Timer(const Context &Gpu, const DeviceInfo &Info, Compiler &Tools,
             bool ColdCache)
    : Gpu(Gpu), Start(createEvent(Gpu)), Stop(createEvent(Gpu)),
      Clock(Sensor::open(Gpu.Api.Maker, Gpu.Api.pciAddress(Gpu.Device))) {
  try {
    HelperCode = Tools.compile({.Dialect = Language::CUDA,
                                .Code = {"helper.cu", HelperSource},
                                .Entry = "&pragmatune_helper"});
    Helper.emplace(Gpu, HelperCode);
    calibrate();
  } catch (const VariantFailure &Cause) {
    fail("{} cannot run even a trivial kernel from {}, so the device is wedged "
         "or its driver ({}) is older than the toolkit: {}",
         Info.Id, Tools.describe(), Gpu.Api.fileName(), Cause.what());
  }
  if (ColdCache) {
    FlushBytes = bytesToFlush(Gpu, Info);
    Flush.emplace(Gpu, FlushBytes, 0);
    FlushShape = {.Grid = {8 * Info.ComputeUnits, 1, 1}, .Block = {256, 1, 1}};
  }
}

void Timer::enqueueHelper(const Geometry &Shape, long long Cycles,
                          DeviceAddress Data, std::size_t Bytes) const {
  unsigned long long Count = Bytes / 16;
  void *Parameters[] = {&Cycles, &Data, &Count};
  Helper->enqueue(Shape, Parameters);
}

double Timer::betweenEvents(const std::function<void()> &Enqueue,
                            const std::function<void()> &Meanwhile) {
  const GpuDriver &Api = Gpu.Api;
  enqueueHelper({}, SpinCycles, 0, 0);
  Gpu.check(Api.RecordEvent(Start.get(), nullptr), "record an event");
  Enqueue();
  Gpu.check(Api.RecordEvent(Stop.get(), nullptr), "record an event");
  // A first launch is often late, so the spin shrinks again.
  const bool InTime = Api.QueryEvent(Start.get()) == GpuDriver::NotReady;
  SpinCycles = InTime ? std::max(SpinCycles - SpinCycles / 16, MinSpinCycles)
                      : std::min(2 * SpinCycles, MaxSpinCycles);
  Meanwhile();
  // This is where a fault shows, and not every driver reports it twice.
  if (const int Fault = Api.Synchronize(nullptr))
    throw VariantFailure(Status::Crashed, Api.describe(Fault));
  float Milliseconds = 0;
  Gpu.check(Api.ElapsedTime(&Milliseconds, Start.get(), Stop.get()),
            "read an event's time");
  return Milliseconds;
}

// The events cost a few microseconds themselves. One empty kernel and a row of
// them tell that apart from what each kernel in a stream costs.
void Timer::calibrate() {
  auto MedianOf = [&](int Kernels) {
    std::array<double, 15> Times{};
    for (double &Time : Times)
      Time = betweenEvents(
          [&] {
            for (int Each = 0; Each < Kernels; ++Each)
              enqueueHelper({}, 0, 0, 0);
          },
          [] {});
    std::ranges::sort(Times);
    return Times[Times.size() / 2];
  };
  constexpr int Row = 5;
  const double Many = MedianOf(Row), One = MedianOf(1);
  const double EmptyMs = std::max((Many - One) / (Row - 1), ResolutionMs);
  // More than this is a profiler's or another program's doing, and may pass.
  constexpr double MaxOverheadMs = 0.01;
  OverheadMs = std::clamp(One - EmptyMs, 0.0, MaxOverheadMs);
}

void Timer::readClock() {
  // A reading can take longer than a launch, and changes no faster than this.
  constexpr std::chrono::milliseconds Period(20);
  const auto Now = std::chrono::steady_clock::now();
  if (!Clock || (Now < NextReading && !Latest.Throttled))
    return;
  NextReading = Now + Period;
  const std::optional<ClockReading> Reading = Clock->read();
  Latest.ClockMhz = Reading ? std::optional(Reading->Mhz) : std::nullopt;
  Latest.Throttled = Reading && Throttling.isThrottled(*Reading);
}

LaunchTime Timer::time(const std::function<void()> &Enqueue) {
  if (Flush)
    enqueueHelper(FlushShape, 0, Flush->address(), FlushBytes);
  const double Elapsed = betweenEvents(Enqueue, [this] { readClock(); });
  Latest.Milliseconds = std::max(Elapsed - OverheadMs, ResolutionMs);
  return Latest;
}

} // namespace pragmatune
