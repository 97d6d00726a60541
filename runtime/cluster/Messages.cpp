#include "runtime/cluster/Messages.h"

#include "runtime/runner/Serialization.h"

namespace pragmatune {

MEMBERS(MessageTag, Channel, Epoch)
MEMBERS(DeviceSlot, Target, Jobs, Footprint, Sharers, PrintsWarnings)
MEMBERS(KnownTimes, DefaultMs, DefaultJoules, BestMs)
MEMBERS(ProblemSetup, Work, Timeout, Use, Times, Adaptive, MostOutstanding,
        Upcoming)
MEMBERS(Completion, Values, Result, Device, Inconclusive)
MEMBERS(DeviceRequest, What, Tag, Choice, Dialect, Slot, Setup, Files, Values,
        Time, Times)
MEMBERS(DeviceReply, What, Tag, Text, Devices, Host, Cores, Done, Capacity,
        Sender)

void forEachFile(Plan &P, const std::function<void(std::string &)> &Visit) {
  for (Launch &L : P.Launches) {
    for (Argument &A : L.Arguments)
      if (!A.File.empty())
        Visit(A.File);
    for (InputFile &F : L.DriverFiles)
      Visit(F.Path);
  }
}

std::string encode(const DeviceRequest &Message) { return pack(Message); }
std::string encode(const DeviceReply &Message) { return pack(Message); }

DeviceRequest decodeDeviceRequest(const std::string &Bytes) {
  return nlohmann::json::from_cbor(Bytes).get<DeviceRequest>();
}

DeviceReply decodeDeviceReply(const std::string &Bytes) {
  return nlohmann::json::from_cbor(Bytes).get<DeviceReply>();
}

} // namespace pragmatune
