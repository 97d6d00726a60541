// Numbered workers. Each starts when it is first needed, and is replaced when a
// variant may have damaged it. The pool decides nothing about what runs where.

#ifndef PRAGMATUNE_RUNTIME_EXEC_WORKERPOOL_H
#define PRAGMATUNE_RUNTIME_EXEC_WORKERPOOL_H

#include "runtime/exec/Worker.h"
#include "runtime/support/Error.h"

#include <map>

namespace pragmatune {

/// A worker could not set up the problem or run the reference.
class SetupError : public Error {
public:
  using Error::Error;
};

class WorkerPool {
public:
  /// If Wake is a descriptor, poll also returns once that is readable.
  explicit WorkerPool(WorkerFactory MakeWorker = startWorkerProcess,
                      int Wake = -1)
      : MakeWorker(std::move(MakeWorker)), Wake(Wake) {}

  /// Cancels the outstanding requests. Each worker gets New with its next one.
  void assign(Assignment New);
  /// Ends the workers that are busy.
  void cancel();

  bool isBusy(std::size_t Index) const;
  bool isIdle() const;

  /// Sends Job to the worker numbered Index, which must not be busy.
  void start(std::size_t Index, Request Job);

  struct Finished {
    std::size_t Index;
    Reply Answer;
  };
  /// Waits a fraction of a second for any outstanding request. Throws
  /// SetupError for a fatal reply, and Interrupted.
  std::optional<Finished> poll();

  /// Starts Job and waits for its reply. Nothing may be outstanding.
  Reply ask(std::size_t Index, Request Job);
  /// Has the worker free its arguments, if it is there. Nothing may be
  /// outstanding.
  void releaseBuffers(std::size_t Index);

private:
  struct Entry {
    std::unique_ptr<Worker> Handle;
    std::optional<Request> Job;
    bool HasAssignment = false, HasReplied = false, IsRetry = false;
  };

  std::optional<Finished> receive(std::size_t Index);

  WorkerFactory MakeWorker;
  int Wake;
  std::map<std::size_t, Entry> Workers;
  Assignment Work;
};

} // namespace pragmatune

#endif
