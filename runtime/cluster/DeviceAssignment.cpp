#include "runtime/cluster/DeviceAssignment.h"

#include "runtime/exec/Devices.h"
#include "runtime/support/Error.h"

#include <set>

namespace pragmatune {
namespace {

/// Hosts has each device's machine.
void warnOfUnevenDevices(const std::vector<DeviceAssignment> &Assignments,
                         const std::vector<std::string> &Hosts) {
  std::map<std::string, const DeviceAssignment *> ByPlace, ByModel;
  std::set<std::string> Told;
  for (std::size_t I = 0; I < Assignments.size(); ++I) {
    const DeviceInfo &D = Assignments[I].Slot.Target;
    // An ID means little where each rank sees other devices.
    const std::string Place = D.IsCpu              ? "the CPU"
                              : D.Location.empty() ? D.Id
                                                   : "the GPU at " + D.Location;
    if (const DeviceAssignment *First =
            ByPlace.emplace(Hosts[I] + Place, &Assignments[I]).first->second;
        First != &Assignments[I] && Told.insert(Place).second)
      fmt::print(
          stderr,
          "warning: {} and {} share {}, and disturb each other's times\n",
          First->Name, Assignments[I].Name, Place);
    if (const DeviceAssignment *First =
            ByModel.emplace(D.Name, &Assignments[I]).first->second;
        First->Slot.Target.Driver != D.Driver && Told.insert(D.Driver).second)
      fmt::print(stderr,
                 "warning: {} has {}, and its results count as those of {}, "
                 "which has {}\n",
                 Assignments[I].Name, D.Driver, First->Name,
                 First->Slot.Target.Driver);
  }
}

} // namespace

std::vector<DeviceAssignment> assignLocalDevices(const std::string &Choice,
                                                 Language Dialect) {
  const bool Several = Choice == "all" || Choice.find(',') != std::string::npos;
  const std::vector<DeviceInfo> Devices =
      Several ? findDevices(Choice, Dialect)
              : std::vector{findDevice(Choice, Dialect)};
  std::vector<DeviceAssignment> Assignments;
  Assignments.reserve(Devices.size());
  for (const DeviceInfo &D : Devices)
    Assignments.push_back(
        {Assignments.size(), D.Id, {.Target = D, .Sharers = Devices.size()}});
  warnOfUnevenDevices(Assignments,
                      std::vector<std::string>(Assignments.size()));
  return Assignments;
}

std::vector<DeviceAssignment>
assignRankDevices(const std::vector<DeviceReply> &Surveys) {
  std::map<std::string, std::size_t> LocalRanks, Sharers;
  for (const DeviceReply &Own : Surveys)
    ++Sharers[Own.Host + Own.Cores];
  std::vector<DeviceAssignment> Assignments;
  std::vector<std::string> Hosts;
  for (const DeviceReply &Own : Surveys) {
    if (Own.What == DeviceReply::Failed)
      fail("rank {}: {}", Own.Sender, Own.Text);
    const DeviceInfo &D =
        Own.Devices[LocalRanks[Own.Host]++ % Own.Devices.size()];
    Assignments.push_back(
        {Own.Sender,
         fmt::format("rank {} ({} on {})", Own.Sender, D.Id, Own.Host),
         {.Target = D, .Sharers = Sharers[Own.Host + Own.Cores]}});
    Hosts.push_back(Own.Host);
  }
  warnOfUnevenDevices(Assignments, Hosts);
  return Assignments;
}

} // namespace pragmatune
