#include "runtime/runner/Protocol.h"

#include "runtime/runner/Serialization.h"
#include "runtime/support/Frames.h"

namespace pragmatune {

template <typename T> static std::optional<T> receiveMessage(int Socket) {
  // A kernel on the CPU can garble what its worker sends.
  const auto Message =
      nlohmann::json::from_cbor(receiveFrame(Socket).value_or(""), true, false);
  return Message.is_discarded() ? std::nullopt
                                : std::optional(Message.get<T>());
}

void sendMessage(int Socket, const Request &Message) {
  sendFrame(Socket, pack(Message));
}

void sendMessage(int Socket, const Reply &Message) {
  sendFrame(Socket, pack(Message));
}

std::optional<Request> receiveRequest(int Socket) {
  return receiveMessage<Request>(Socket);
}

std::optional<Reply> receiveReply(int Socket) {
  return receiveMessage<Reply>(Socket);
}

} // namespace pragmatune
