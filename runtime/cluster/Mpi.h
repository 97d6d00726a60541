#ifndef PRAGMATUNE_CLUSTER_MPI_H
#define PRAGMATUNE_CLUSTER_MPI_H

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace pragmatune {

/// Messages of bytes between ranks. Only start and finalize wait for other
/// ranks. A failure of MPI ends the job.
class Mpi {
public:
  virtual ~Mpi() = default;

  struct Place {
    int Rank = 0, Size = 0;
  };
  virtual Place start() = 0;
  virtual void send(const std::vector<int> &To, std::string Bytes) = 0;
  /// Those of one rank come in order.
  virtual std::optional<std::pair<int, std::string>> receive() = 0;
  /// Whether a message is on its way in or out.
  virtual bool isBusy() const = 0;
  virtual void finalize() = 0;
  virtual void abort(int Status) = 0;
};

/// The library is loaded only now, so that a machine with no MPI runs the same
/// program. Throws Error where this build or this machine has none.
std::unique_ptr<Mpi> loadMpi();

} // namespace pragmatune

#endif
