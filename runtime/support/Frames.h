// Messages on a stream socket, each after its length.

#ifndef PRAGMATUNE_SUPPORT_FRAMES_H
#define PRAGMATUNE_SUPPORT_FRAMES_H

#include <optional>
#include <string>

namespace pragmatune {

/// Sending to a closed socket does nothing, and receiving from one gives
/// nothing.
void sendFrame(int Socket, std::string Bytes);
std::optional<std::string> receiveFrame(int Socket);

} // namespace pragmatune

#endif
