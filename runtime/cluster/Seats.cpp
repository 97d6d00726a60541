#include "runtime/cluster/Seats.h"

#include "runtime/exec/Devices.h"
#include "runtime/support/Error.h"

#include <set>

namespace pragmatune {
namespace {

/// Hosts has each seat's machine.
void warnOfUnevenSeats(const std::vector<Seat> &Seats,
                       const std::vector<std::string> &Hosts) {
  std::map<std::string, const Seat *> ByPlace, ByModel;
  std::set<std::string> Told;
  for (std::size_t I = 0; I < Seats.size(); ++I) {
    const DeviceInfo &D = Seats[I].Post.Target;
    // An ID means little where each rank sees other devices.
    const std::string Place = D.IsCpu              ? "the CPU"
                              : D.Location.empty() ? D.Id
                                                   : "the GPU at " + D.Location;
    if (const Seat *First =
            ByPlace.emplace(Hosts[I] + Place, &Seats[I]).first->second;
        First != &Seats[I] && Told.insert(Place).second)
      fmt::print(
          stderr,
          "warning: {} and {} share {}, and disturb each other's times\n",
          First->Name, Seats[I].Name, Place);
    if (const Seat *First = ByModel.emplace(D.Name, &Seats[I]).first->second;
        First->Post.Target.Driver != D.Driver && Told.insert(D.Driver).second)
      fmt::print(stderr,
                 "warning: {} has {}, and its results count as those of {}, "
                 "which has {}\n",
                 Seats[I].Name, D.Driver, First->Name,
                 First->Post.Target.Driver);
  }
}

} // namespace

std::vector<Seat> localSeats(const std::string &Choice, Language Dialect) {
  const bool Several = Choice == "all" || Choice.find(',') != std::string::npos;
  const std::vector<DeviceInfo> Devices =
      Several ? findDevices(Choice, Dialect)
              : std::vector{findDevice(Choice, Dialect)};
  std::vector<Seat> Seats;
  Seats.reserve(Devices.size());
  for (const DeviceInfo &D : Devices)
    Seats.push_back(
        {Seats.size(), D.Id, {.Target = D, .Sharers = Devices.size()}});
  warnOfUnevenSeats(Seats, std::vector<std::string>(Seats.size()));
  return Seats;
}

std::vector<Seat> rankSeats(const std::vector<Notice> &Surveys) {
  std::map<std::string, std::size_t> LocalRanks, Sharers;
  for (const Notice &Own : Surveys)
    ++Sharers[Own.Host + Own.Cores];
  std::vector<Seat> Seats;
  std::vector<std::string> Hosts;
  for (const Notice &Own : Surveys) {
    if (Own.What == Notice::Failed)
      fail("rank {}: {}", Own.Station, Own.Text);
    const DeviceInfo &D =
        Own.Devices[LocalRanks[Own.Host]++ % Own.Devices.size()];
    Seats.push_back(
        {Own.Station,
         fmt::format("rank {} ({} on {})", Own.Station, D.Id, Own.Host),
         {.Target = D, .Sharers = Sharers[Own.Host + Own.Cores]}});
    Hosts.push_back(Own.Host);
  }
  warnOfUnevenSeats(Seats, Hosts);
  return Seats;
}

} // namespace pragmatune
