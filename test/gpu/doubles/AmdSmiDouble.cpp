// A double of AMD SMI, for the GPU at 0001:3b:02.1. amdsmi.h checks each
// signature, and gives the structs their layout.

#include "EnergyCounter.h"

#include <amd_smi/amdsmi.h>

using namespace simulator;

static EnergyCounter Counter("libamdhip64.so.7");

amdsmi_status_t amdsmi_init(uint64_t Flags) {
  require(Flags == AMDSMI_INIT_AMD_GPUS, "only GPUs are asked for");
  return AMDSMI_STATUS_SUCCESS;
}
amdsmi_status_t amdsmi_shut_down() { return AMDSMI_STATUS_SUCCESS; }
amdsmi_status_t
amdsmi_get_processor_handle_from_bdf(amdsmi_bdf_t Address,
                                     amdsmi_processor_handle *) {
  return Address.domain_number == 1 && Address.bus_number == 0x3b &&
                 Address.device_number == 2 && Address.function_number == 1
             ? AMDSMI_STATUS_SUCCESS
             : AMDSMI_STATUS_NOT_FOUND;
}
amdsmi_status_t amdsmi_get_energy_count(amdsmi_processor_handle,
                                        uint64_t *Count, float *MicrojoulesEach,
                                        uint64_t *) {
  if (!setting("ENERGY", 0))
    return AMDSMI_STATUS_NOT_SUPPORTED;
  *MicrojoulesEach = 15.3F;
  *Count = 1e6 * Counter.joules() / *MicrojoulesEach;
  return AMDSMI_STATUS_SUCCESS;
}
amdsmi_status_t amdsmi_get_power_info(amdsmi_processor_handle,
                                      amdsmi_power_info_t *Info) {
  // As an MI200 has it.
  Info->current_socket_power = 0xffff;
  Info->average_socket_power = Counter.watts();
#if AMDSMI_LIB_VERSION_MAJOR >= 26
  Info->socket_power = Info->average_socket_power;
#endif
  return AMDSMI_STATUS_SUCCESS;
}
amdsmi_status_t amdsmi_get_gpu_process_list(amdsmi_processor_handle,
                                            uint32_t *Count,
                                            amdsmi_proc_info_t *) {
  require(*Count == 0, "only the number of processes is asked for");
  *Count = setting("PROCESSES", 1);
  return AMDSMI_STATUS_SUCCESS;
}
