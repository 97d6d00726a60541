// A double of NVML, for the GPU at 0001:3b:02.1. nvml.h checks each signature,
// and gives the calls their versioned names and the constants their numbers.

#include "EnergyCounter.h"

#include <nvml.h>

using namespace simulator;

#define LOGGED(...)                                                            \
  return nvmlReturn_t(global(__func__, [&]() -> int { return __VA_ARGS__; }))

static EnergyCounter Counter("libcuda.so.1");

nvmlReturn_t nvmlInit() { return NVML_SUCCESS; }
nvmlReturn_t nvmlShutdown() { return NVML_SUCCESS; }
nvmlReturn_t nvmlDeviceGetHandleByPciBusId(const char *Address,
                                           nvmlDevice_t *) {
  return std::string(Address) == "0001:3b:02.1" ? NVML_SUCCESS
                                                : NVML_ERROR_NOT_FOUND;
}
nvmlReturn_t nvmlDeviceGetCurrentClocksEventReasons(nvmlDevice_t,
                                                    unsigned long long *Why) {
  *Why = (setting("HOT", 0) ? nvmlClocksEventReasonSwThermalSlowdown : 0) |
         nvmlClocksEventReasonSwPowerCap;
  return NVML_SUCCESS;
}
nvmlReturn_t
nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t,
                                    unsigned long long *Millijoules) {
  if (!setting("ENERGY", 0))
    return NVML_ERROR_NOT_SUPPORTED;
  LOGGED(*Millijoules = 1e3 * Counter.joules(), NVML_SUCCESS);
}
nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t, unsigned *Milliwatts) {
  LOGGED(*Milliwatts = 1e3 * Counter.watts(), NVML_SUCCESS);
}
nvmlReturn_t nvmlDeviceGetComputeRunningProcesses(nvmlDevice_t, unsigned *Count,
                                                  nvmlProcessInfo_t *) {
  require(*Count == 0, "only the number of processes is asked for");
  *Count = setting("PROCESSES", 1);
  return NVML_ERROR_INSUFFICIENT_SIZE;
}
