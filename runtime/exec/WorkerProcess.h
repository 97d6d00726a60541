// A worker is this program, started afresh, so that it inherits no driver's
// state. It and its children die with the tuner.

#ifndef PRAGMATUNE_RUNTIME_EXEC_WORKERPROCESS_H
#define PRAGMATUNE_RUNTIME_EXEC_WORKERPROCESS_H

#include "runtime/runner/Protocol.h"
#include "runtime/support/Files.h"

#include <sys/types.h>

namespace pragmatune {

class VariantRunner;

class WorkerProcess {
public:
  /// InProcess does the work here and now, where a debugger sees it.
  explicit WorkerProcess(bool InProcess = false);
  WorkerProcess(const WorkerProcess &) = delete;
  WorkerProcess &operator=(const WorkerProcess &) = delete;
  ~WorkerProcess();

  /// One request may be outstanding.
  void send(const Request &Job);
  /// Waits for a message, and gives nothing for a mere notice. If the worker
  /// has died, the reply says how, and is Tainted.
  std::optional<Reply> receive();
  /// Readable when receive would not wait. Negative where it never does.
  int descriptor() const { return Socket.get(); }

private:
  Reply explainDeath();
  /// Gives the status, as waitpid does.
  int stop();

  /// A worker that is killed cannot remove its own temporary files.
  TemporaryDirectory Scratch;
  pid_t Process = -1;
  Descriptor Socket, Output;
  Stage Current = Stage::Prepare;
  double TimeoutSeconds = 0, CompileSeconds = 0;
  std::unique_ptr<VariantRunner> Local;
  Reply LocalReply;
};

/// Call it first in `main`. In a worker, it serves and never returns.
void serveIfWorker(int Argc, char **Argv);

/// A file that exists only in memory.
Descriptor createMemoryFile();

} // namespace pragmatune

#endif
