// A double of both NVML and AMD SMI, for the GPU at 0001:3b:02.1.

#include "Simulator.h"

#include <cstdint>

using namespace simulator;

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

int amdsmi_init(std::uint64_t) { return initialize(); }
int amdsmi_shut_down() { return 0; }
int amdsmi_get_processor_handle_from_bdf(std::uint64_t Address, void **) {
  return Address == 0x13b11 ? 0 : 31;
}
int amdsmi_get_clock_info(void *, int Clock, std::uint32_t *Info) {
  *Info = setting("MHZ", 1500);
  return Clock == 0 ? 0 : 2;
}
}
// NOLINTEND(readability-identifier-naming)
