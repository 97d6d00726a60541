// A double of both NVML and AMD SMI, for the GPU at 0001:3b:02.1.

#include "Simulator.h"

#include <chrono>
#include <cstdint>
#include <dlfcn.h>

using namespace simulator;

/// What the double of Driver has used, as a counter that moves every 20 ms.
static double joulesOf(const char *Driver) {
  static double Shown = 0;
  static std::chrono::steady_clock::time_point Due;
  if (const auto Now = std::chrono::steady_clock::now(); Now >= Due) {
    Due = Now + std::chrono::milliseconds(20);
    Shown = reinterpret_cast<double (*)()>(
        dlsym(dlopen(Driver, RTLD_NOW | RTLD_NOLOAD), "simulatedJoules"))();
  }
  return 1000 + Shown;
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int nvmlInit_v2() { return initialize(); }
int nvmlShutdown() { return 0; }
int nvmlDeviceGetHandleByPciBusId_v2(const char *Address, void **) {
  return std::string(Address) == "0001:3b:02.1" ? 0 : 6;
}
int nvmlDeviceGetClockInfo(void *, int Clock, unsigned *Mhz) {
  *Mhz = setting("MHZ", 1500);
  return Clock == 1 ? 0 : 3;
}
int nvmlDeviceGetCurrentClocksThrottleReasons(void *,
                                              unsigned long long *Reasons) {
  *Reasons = setting("REASONS", 0);
  return 0;
}

int nvmlDeviceGetTotalEnergyConsumption(void *,
                                        unsigned long long *Millijoules) {
  if (!setting("ENERGY", 0))
    return 3;
  *Millijoules = 1e3 * joulesOf("libcuda.so.1");
  return 0;
}

int amdsmi_init(std::uint64_t) { return initialize(); }
int amdsmi_shut_down() { return 0; }
int amdsmi_get_processor_handle_from_bdf(std::uint64_t Address, void **) {
  return Address == 0x13b11 ? 0 : 31;
}
int amdsmi_get_clock_info(void *, int Clock, std::uint32_t *Info) {
  *Info = setting("MHZ", 1500);
  return Clock == 0 ? 0 : 2;
}
int amdsmi_get_energy_count(void *, std::uint64_t *Count,
                            float *MicrojoulesEach, std::uint64_t *) {
  if (!setting("ENERGY", 0))
    return 2;
  *MicrojoulesEach = 15.3F;
  *Count = 1e6 * joulesOf("libamdhip64.so.7") / *MicrojoulesEach;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
