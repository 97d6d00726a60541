#ifndef PRAGMATUNE_RUNTIME_EXEC_WORKERPOOL_H
#define PRAGMATUNE_RUNTIME_EXEC_WORKERPOOL_H

#include "runtime/exec/WorkerProcess.h"

namespace pragmatune {

/// Numbered workers, which start when first needed and are replaced when they
/// are tainted.
class WorkerPool {
public:
  WorkerPool(std::size_t Size, bool InProcess)
      : Seats(Size), InProcess(InProcess) {}

  /// Abandons the requests that are outstanding.
  void assign(Assignment New);
  void abandon();

  std::size_t size() const { return Seats.size(); }
  bool isBusy(std::size_t Seat) const { return Seats[Seat].Job.has_value(); }
  bool isIdle() const;

  void start(std::size_t Seat, Request Job);

  struct Finished {
    std::size_t Seat;
    Reply Answer;
  };
  /// Waits briefly for any outstanding request, or until Wake can be read.
  /// Throws Error for a fatal reply, and Interrupted.
  std::optional<Finished> poll(int Wake = -1);

  /// Starts Job and waits for its reply. Call it with nothing outstanding.
  Reply ask(std::size_t Seat, Request Job);

private:
  struct Seat {
    std::unique_ptr<WorkerProcess> Process;
    std::optional<Request> Job;
    bool Briefed = false, HasServed = false;
  };

  std::optional<Finished> receive(std::size_t Index);

  std::vector<Seat> Seats;
  bool InProcess;
  Assignment Work;
};

} // namespace pragmatune

#endif // PRAGMATUNE_RUNTIME_EXEC_WORKERPOOL_H
