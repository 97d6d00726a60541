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

/// Returns the status of a call, or -1 where this release of Library lacks it.
template <typename... Ts>
int tryCall(const SharedLibrary &Library, const char *Name, Ts... Arguments) {
  auto *Function = reinterpret_cast<int (*)(Ts...)>(Library.find(Name));
  return Function ? Function(Arguments...) : -1;
}

class Nvml : public Sensor {
public:
  explicit Nvml(const std::string &PciAddress) {
    if (Library.get<int(const char *, void **)>(
            "nvmlDeviceGetHandleByPciBusId_v2")(PciAddress.c_str(), &Gpu) != 0)
      fail("NVML does not know the GPU");
  }

  bool isOverheated() const override {
    // A hardware slowdown, heat twice over, and the power brake.
    constexpr unsigned long long Slowing = 0x08 | 0x20 | 0x40 | 0x80;
    unsigned long long Why = 0;
    // CUDA 12.2 renamed it.
    for (const char *Name : {"nvmlDeviceGetCurrentClocksEventReasons",
                             "nvmlDeviceGetCurrentClocksThrottleReasons"})
      if (tryCall(Library, Name, Gpu, &Why) == 0)
        return (Why & Slowing) != 0;
    return false;
  }

  std::optional<double> joules() const override {
    unsigned long long Millijoules = 0;
    if (tryCall(Library, "nvmlDeviceGetTotalEnergyConsumption", Gpu,
                &Millijoules) != 0)
      return std::nullopt;
    return Millijoules * 1e-3;
  }

  std::optional<double> watts() const override {
    unsigned Milliwatts = 0;
    if (tryCall(Library, "nvmlDeviceGetPowerUsage", Gpu, &Milliwatts) != 0)
      return std::nullopt;
    return Milliwatts * 1e-3;
  }

  std::size_t processes() const override {
    // With no room for the list, the call says how long that is.
    constexpr int InsufficientSize = 7;
    unsigned Count = 0;
    return tryCall(Library, "nvmlDeviceGetComputeRunningProcesses_v3", Gpu,
                   &Count, static_cast<void *>(nullptr)) == InsufficientSize
               ? Count
               : 0;
  }

private:
  SharedLibrary Library{{"libnvidia-ml.so.1"}};
  Session Started{Library.get<int()>("nvmlInit_v2")(),
                  Library.get<int()>("nvmlShutdown")};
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

  std::optional<double> joules() const override {
    std::uint64_t Count = 0, Stamp = 0;
    float MicrojoulesEach = 0;
    // A GPU that does not count gives none or all ones.
    if (tryCall(Library, "amdsmi_get_energy_count", Gpu, &Count,
                &MicrojoulesEach, &Stamp) != 0 ||
        Count == 0 || Count == UINT64_MAX)
      return std::nullopt;
    return 1e-6 * MicrojoulesEach * Count;
  }

  std::optional<double> watts() const override {
    // amdsmi_power_info_t starts with the present and the mean power, of which
    // a GPU has one, or from ROCm 7 on with whichever it has, in 64 bits.
    alignas(8) std::uint32_t Info[128] = {};
    if (tryCall(Library, "amdsmi_get_power_info", Gpu,
                static_cast<void *>(Info)) == 0)
      for (const std::uint32_t Watts : {Info[0], Info[1]})
        if (Watts > 0 && Watts < 0xffff)
          return Watts;
    return std::nullopt;
  }

  std::size_t processes() const override {
    std::uint32_t Count = 0;
    return tryCall(Library, "amdsmi_get_gpu_process_list", Gpu, &Count,
                   static_cast<void *>(nullptr)) == 0
               ? Count
               : 0;
  }

private:
  static constexpr std::uint64_t AmdGpus = 2;
  SharedLibrary Library;
  Session Started{Library.get<int(std::uint64_t)>("amdsmi_init")(AmdGpus),
                  Library.get<int()>("amdsmi_shut_down")};
  void *Gpu = nullptr;
};

} // namespace

std::unique_ptr<Sensor> Sensor::open(Vendor Maker,
                                     const std::string &PciAddress) {
  try {
    if (Maker == Vendor::Nvidia)
      return std::make_unique<Nvml>(PciAddress);
    std::optional<SharedLibrary> Library = findLibrary(
        Maker, {"libamd_smi.so", "libamd_smi.so.27", "libamd_smi.so.26",
                "libamd_smi.so.25", "libamd_smi.so.24"});
    return Library ? std::make_unique<AmdSmi>(*Library, PciAddress) : nullptr;
  } catch (const Error &) {
    return nullptr;
  }
}

} // namespace pragmatune
