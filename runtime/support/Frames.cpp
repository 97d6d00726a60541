#include "runtime/support/Frames.h"

#include <algorithm>
#include <cerrno>
#include <span>
#include <sys/socket.h>

namespace pragmatune {

/// Repeats Step, which is send or recv, until all of Data has passed.
template <typename Function>
static bool transfer(Function Step, int Socket, std::span<char> Data) {
  while (!Data.empty()) {
    const ssize_t Done = Step(Socket, Data.data(), Data.size(), MSG_NOSIGNAL);
    if (Done == 0 || (Done < 0 && errno != EINTR))
      return false;
    Data = Data.subspan(std::max<ssize_t>(Done, 0));
  }
  return true;
}

void sendFrame(int Socket, std::string Bytes) {
  const std::size_t Size = Bytes.size();
  Bytes.insert(0, reinterpret_cast<const char *>(&Size), sizeof Size);
  transfer(send, Socket, Bytes);
}

std::optional<std::string> receiveFrame(int Socket) {
  std::size_t Size = 0;
  if (!transfer(recv, Socket, {reinterpret_cast<char *>(&Size), sizeof Size}))
    return std::nullopt;
  std::string Bytes(Size, '\0');
  return transfer(recv, Socket, Bytes) ? std::optional(std::move(Bytes))
                                       : std::nullopt;
}

} // namespace pragmatune
