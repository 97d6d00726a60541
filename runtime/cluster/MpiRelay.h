#ifndef PRAGMATUNE_CLUSTER_MPIRELAY_H
#define PRAGMATUNE_CLUSTER_MPIRELAY_H

#include "runtime/support/Files.h"

#include <mutex>
#include <optional>

namespace pragmatune {

/// MPI allows no fork after MPI_Init, and workers are started all through a
/// run. So a rank splits in two before that. The process that the launcher
/// started only carries messages, and the program goes on in its child.
class MpiRelay {
public:
  /// Returns in the child. Call it while the program has one thread. Throws
  /// Error where there is no MPI.
  MpiRelay();

  /// Any thread may send. MPI counts bytes in an int, and more is thrown as
  /// Error.
  void send(const std::vector<std::size_t> &To, std::string Bytes);
  /// Waits for a message and its sender. Nothing means that the relay has
  /// ended.
  std::optional<std::pair<std::size_t, std::string>> receive();
  /// Readable when receive would not wait.
  int descriptor() const { return Socket.get(); }

  /// Says that all ranks are about to end. Without that, the end of rank 0
  /// aborts the job with its exit status.
  void allowFinalize() { send({}, ""); }

  std::size_t Rank = 0, Size = 0;

private:
  Descriptor Socket;
  std::mutex Sending;
};

} // namespace pragmatune

#endif
