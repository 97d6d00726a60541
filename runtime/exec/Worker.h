// The parent's handle on one worker, which compiles, verifies and times
// variants. Tests put workers of their own into a WorkerPool.

#ifndef PRAGMATUNE_RUNTIME_EXEC_WORKER_H
#define PRAGMATUNE_RUNTIME_EXEC_WORKER_H

#include "runtime/runner/Protocol.h"

#include <functional>
#include <memory>
#include <optional>

namespace pragmatune {

class Worker {
public:
  virtual ~Worker() = default;

  /// One request may be outstanding.
  virtual void send(const Request &Job) = 0;
  /// Waits for the next message, and returns nothing if that only reports
  /// progress. If the worker has died, the reply says how, and is Tainted.
  virtual std::optional<Reply> receive() = 0;
  /// Returns a descriptor that is readable when receive would not wait, or -1
  /// if it never waits.
  virtual int descriptor() const { return -1; }
};

using WorkerFactory = std::function<std::unique_ptr<Worker>()>;

/// Starts a WorkerProcess.
std::unique_ptr<Worker> startWorkerProcess();

/// Returns a worker that runs in the calling thread, where a debugger sees the
/// kernel. It has no time limit, and a crash ends the program.
std::unique_ptr<Worker> makeInProcessWorker();

} // namespace pragmatune

#endif
