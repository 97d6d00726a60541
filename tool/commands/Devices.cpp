#include "runtime/exec/Devices.h"
#include "runtime/support/Json.h"
#include "runtime/support/Text.h"
#include "tool/commands/Commands.h"

namespace pragmatune {

namespace {

Json deviceJson(const DeviceInfo &D) {
  Json Languages = Json::array();
  for (const Language Dialect : D.Languages)
    Languages.push_back(toString(Dialect));
  return {{"id", D.Id},
          {"name", D.Name},
          {"architecture", D.Architecture},
          {"driver", D.Driver},
          {"languages", Languages},
          {"is_cpu", D.IsCpu},
          {"has_energy_counter", D.HasEnergyCounter},
          {"warp_size", D.WarpSize},
          {"compute_units", D.ComputeUnits},
          {"max_threads_per_block", D.MaxThreadsPerBlock},
          {"shared_memory_per_block", D.SharedMemoryPerBlock},
          {"memory_bytes", D.MemoryBytes}};
}

void printAsJson(const std::vector<BackendReport> &Reports) {
  Json Devices = Json::array(), Unavailable = Json::array();
  for (const BackendReport &Report : Reports) {
    for (const DeviceInfo &D : Report.Devices)
      Devices.push_back(deviceJson(D));
    if (Report.Devices.empty())
      Unavailable.push_back(
          {{"backend", Report.Name}, {"reason", Report.Unavailable}});
  }
  printJson({{"devices", Devices}, {"unavailable", Unavailable}});
}

void printAsText(const std::vector<BackendReport> &Reports) {
  for (const BackendReport &Report : Reports) {
    if (Report.Devices.empty())
      fmt::print("{:<9} unavailable: {}\n", Report.Name, Report.Unavailable);
    for (const DeviceInfo &D : Report.Devices)
      fmt::print("{:<9} {}{}\n{:<9} {}, {:.1f} GiB, {} threads and {} KiB of "
                 "shared memory per block\n",
                 D.Id, D.Name,
                 D.Architecture.empty() ? "" : " (" + D.Architecture + ")", "",
                 plural(D.ComputeUnits, "compute unit"),
                 D.MemoryBytes * 0x1p-30, D.MaxThreadsPerBlock,
                 D.SharedMemoryPerBlock >> 10);
  }
}

} // namespace

Command devicesCommand() {
  const auto AsJson = std::make_shared<bool>();
  return {.Name = "devices",
          .Summary = "Lists the devices, and why a back end is unavailable.",
          .Example = "pragmatune devices",
          .Options = {{"--json", "", "Print JSON", AsJson.get()}},
          .Run = [AsJson] {
            (*AsJson ? printAsJson : printAsText)(listDevices());
            return 0;
          }};
}

} // namespace pragmatune
