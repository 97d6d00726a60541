#include "runtime/cluster/Messages.h"

#include "runtime/runner/Serialization.h"

namespace pragmatune {

MEMBERS(Tag, Channel, Epoch)
MEMBERS(Posting, Target, Jobs, Footprint, Sharers, Warns)
MEMBERS(SiteRequest, Key, Work, Timeout, ToSearch)
MEMBERS(Order, What, From, Choice, Dialect, Post, Where, Files, Configs, Time,
        DefaultMs, RivalMs)
MEMBERS(Notice, What, To, Text, Devices, Host, Cores, Values, Result, Capacity)

void forEachFile(Plan &P, const std::function<void(std::string &)> &Visit) {
  for (Launch &L : P.Launches) {
    for (Argument &A : L.Arguments)
      if (!A.File.empty())
        Visit(A.File);
    for (InputFile &F : L.DriverFiles)
      Visit(F.Path);
  }
}

std::string encode(const Order &Message) { return pack(Message); }
std::string encode(const Notice &Message) { return pack(Message); }

Order decodeOrder(const std::string &Bytes) {
  return nlohmann::json::from_cbor(Bytes).get<Order>();
}

Notice decodeNotice(const std::string &Bytes) {
  return nlohmann::json::from_cbor(Bytes).get<Notice>();
}

} // namespace pragmatune
