// How a library inside the user's program asks `pragmatune record`. A request
// has a connection of its own, so that threads and forks need no care, and is a
// frame of CBOR followed by any frames of raw bytes.

#ifndef PRAGMATUNE_TOOL_PRELOAD_CHANNEL_H
#define PRAGMATUNE_TOOL_PRELOAD_CHANNEL_H

#include "runtime/support/Frames.h"

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <span>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace pragmatune {

/// Holds the name of the socket.
constexpr const char *ChannelVariable = "PRAGMATUNE_RECORDER";
/// The launches of all processes are counted in one file with this many
/// counters, so that no way of ending loses any.
constexpr std::size_t MostCounters = 1 << 16;

/// The socket is in the abstract namespace, and so leaves no file behind.
inline sockaddr_un channelAddress(std::string_view Name) {
  sockaddr_un Address{AF_UNIX};
  Name.copy(Address.sun_path + 1, sizeof Address.sun_path - 1);
  return Address;
}

inline void sendMessage(int Socket, const nlohmann::json &Message) {
  std::string Bytes;
  nlohmann::json::to_cbor(Message, Bytes);
  sendFrame(Socket, std::move(Bytes));
}

/// Returns an empty object if the other side has gone.
inline nlohmann::json receiveMessage(int Socket) {
  const std::optional<std::string> Bytes = receiveFrame(Socket);
  return Bytes ? nlohmann::json::from_cbor(*Bytes) : nlohmann::json::object();
}

/// Returns an empty object if nobody listens, as after `record` has ended.
inline nlohmann::json askRecord(const nlohmann::json &Request,
                                std::span<std::string> Frames = {}) {
  // The program may clear its environment.
  static const std::string *const Name = [] {
    const char *Given = std::getenv(ChannelVariable);
    return new std::string(Given ? Given : "");
  }();
  const sockaddr_un Address = channelAddress(*Name);
  const int Socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  nlohmann::json Reply = nlohmann::json::object();
  if (connect(Socket, reinterpret_cast<const sockaddr *>(&Address),
              sizeof Address) == 0) {
    sendMessage(Socket, Request);
    for (std::string &Frame : Frames)
      sendFrame(Socket, std::move(Frame));
    Reply = receiveMessage(Socket);
  }
  close(Socket);
  return Reply;
}

} // namespace pragmatune

#endif
