#include "runtime/cluster/Messages.h"

#include "runtime/cluster/MessageSerialization.h"

namespace pragmatune {

void forEachFile(Plan &P, const std::function<void(std::string &)> &Visit) {
  for (Launch &L : P.Launches) {
    for (Argument &A : L.Arguments)
      for (std::string *File : {&A.File, &A.PrecedingFile})
        if (!File->empty())
          Visit(*File);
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
