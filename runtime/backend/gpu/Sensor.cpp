#include "runtime/backend/gpu/Sensor.h"

#include "runtime/support/Error.h"

#include <cstdint>
#include <sstream>

namespace pragmatune {
namespace {

/// Both libraries count their users, and give 0 for success.
class Session {
public:
  Session(int Started, int (*Stop)()) : Stop(Stop) {
    if (Started != 0)
      fail("the sensors' library does not start");
  }
  Session(const Session &) = delete;
  Session &operator=(const Session &) = delete;
  ~Session() { Stop(); }

private:
  int (*Stop)();
};

class Nvml : public Sensor {
public:
  explicit Nvml(const std::string &PciAddress) {
    if (Library.get<int(const char *, void **)>(
            "nvmlDeviceGetHandleByPciBusId_v2")(PciAddress.c_str(), &Gpu) != 0)
      fail("NVML does not know the GPU");
  }

  std::optional<ClockReading> read() const override {
    constexpr int SmClock = 1;
    // The power cap, a hardware slowdown, heat twice over, and the power brake.
    constexpr unsigned long long Slowing = 0x04 | 0x08 | 0x20 | 0x40 | 0x80;
    unsigned Mhz = 0;
    unsigned long long Why = 0;
    if (Clock(Gpu, SmClock, &Mhz) != 0)
      return std::nullopt;
    return ClockReading{static_cast<double>(Mhz),
                        Reasons(Gpu, &Why) != 0 || (Why & Slowing) != 0};
  }

  std::optional<double> joules() const override {
    auto *Energy = reinterpret_cast<int (*)(void *, unsigned long long *)>(
        Library.find("nvmlDeviceGetTotalEnergyConsumption"));
    unsigned long long Millijoules = 0;
    if (!Energy || Energy(Gpu, &Millijoules) != 0)
      return std::nullopt;
    return Millijoules * 1e-3;
  }

private:
  SharedLibrary Library{{"libnvidia-ml.so.1"}};
  Session Started{Library.get<int()>("nvmlInit_v2")(),
                  Library.get<int()>("nvmlShutdown")};
  int (*Clock)(void *, int, unsigned *) =
      Library.get<int(void *, int, unsigned *)>("nvmlDeviceGetClockInfo");
  // CUDA 12.2 renamed it.
  static constexpr const char *Newer = "nvmlDeviceGetCurrentClocksEventReasons";
  int (*Reasons)(void *, unsigned long long *) =
      Library.get<int(void *, unsigned long long *)>(
          Library.find(Newer) ? Newer
                              : "nvmlDeviceGetCurrentClocksThrottleReasons");
  void *Gpu = nullptr;
};

class AmdSmi : public Sensor {
public:
  AmdSmi(SharedLibrary Loaded, const std::string &PciAddress)
      : Library(std::move(Loaded)) {
    std::uint64_t Domain = 0, Bus = 0, Slot = 0, Function = 0;
    char Mark = 0;
    std::istringstream(PciAddress) >> std::hex >> Domain >> Mark >> Bus >>
        Mark >> Slot >> Mark >> Function;
    if (Library.get<int(std::uint64_t, void **)>(
            "amdsmi_get_processor_handle_from_bdf")(
            Domain << 16 | Bus << 8 | Slot << 3 | Function, &Gpu) != 0)
      fail("AMD SMI does not know the GPU");
  }

  std::optional<ClockReading> read() const override {
    constexpr int GraphicsClock = 0;
    // amdsmi_clk_info_t starts with the clock, which is all ones if unknown.
    std::uint32_t Info[64] = {};
    if (Clock(Gpu, GraphicsClock, Info) != 0 || Info[0] >= 0xffff)
      return std::nullopt;
    // The reasons are in a struct that changes from release to release.
    return ClockReading{static_cast<double>(Info[0]), true};
  }

  std::optional<double> joules() const override {
    auto *Energy = reinterpret_cast<int (*)(void *, std::uint64_t *, float *,
                                            std::uint64_t *)>(
        Library.find("amdsmi_get_energy_count"));
    std::uint64_t Count = 0, Stamp = 0;
    float MicrojoulesEach = 0;
    // A GPU that does not count gives none or all ones.
    if (!Energy || Energy(Gpu, &Count, &MicrojoulesEach, &Stamp) != 0 ||
        Count == 0 || Count == UINT64_MAX)
      return std::nullopt;
    return 1e-6 * MicrojoulesEach * Count;
  }

private:
  static constexpr std::uint64_t AmdGpus = 2;
  SharedLibrary Library;
  Session Started{Library.get<int(std::uint64_t)>("amdsmi_init")(AmdGpus),
                  Library.get<int()>("amdsmi_shut_down")};
  int (*Clock)(void *, int, void *) =
      Library.get<int(void *, int, void *)>("amdsmi_get_clock_info");
  void *Gpu = nullptr;
};

} // namespace

std::unique_ptr<Sensor> Sensor::open(Vendor Maker,
                                     const std::string &PciAddress) {
  try {
    if (Maker == Vendor::Nvidia)
      return std::make_unique<Nvml>(PciAddress);
    std::optional<SharedLibrary> Library =
        findLibrary(Maker, {"libamd_smi.so", "libamd_smi.so.26",
                            "libamd_smi.so.25", "libamd_smi.so.24"});
    return Library ? std::make_unique<AmdSmi>(*Library, PciAddress) : nullptr;
  } catch (const Error &) {
    return nullptr;
  }
}

bool ThrottleDetector::isThrottled(const ClockReading &Now) {
  // Boosting moves the clock by a few percent all the time.
  constexpr double Tolerated = 0.95;
  // A lasting drop becomes the usual clock within about ten readings.
  constexpr double Weight = 0.2;
  const bool Dropped = Now.Mhz < Tolerated * UsualMhz;
  UsualMhz += (UsualMhz == 0 ? 1 : Weight) * (Now.Mhz - UsualMhz);
  return Dropped && Now.Limited;
}

} // namespace pragmatune
