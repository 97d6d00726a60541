// A worker is this program, started afresh, so that it inherits no driver's
// state. It and its children die with the tuner.

#ifndef PRAGMATUNE_RUNTIME_EXEC_WORKERPROCESS_H
#define PRAGMATUNE_RUNTIME_EXEC_WORKERPROCESS_H

#include "runtime/exec/Worker.h"
#include "runtime/support/Files.h"

#include <sys/types.h>

namespace pragmatune {

class WorkerProcess final : public Worker {
public:
  /// It runs under Launcher, a command, if there is one. Environment holds
  /// additions, as NAME=VALUE.
  explicit WorkerProcess(std::vector<std::string> Launcher = {},
                         std::vector<std::string> Environment = {});
  WorkerProcess(const WorkerProcess &) = delete;
  WorkerProcess &operator=(const WorkerProcess &) = delete;
  ~WorkerProcess() override;

  void send(const Request &Job) override;
  std::optional<Reply> receive() override;
  int descriptor() const override { return Socket.get(); }

  /// Returns what the worker has printed since the latest request.
  std::string printed() const;
  /// Lets an idle worker end by itself, and waits for that.
  void close();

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
  bool ShowsPrinted = false;
};

/// Call it first in `main`. In a worker, it serves and never returns.
void serveIfWorker(int Argc, char **Argv);

/// A file that exists only in memory.
Descriptor createMemoryFile();

} // namespace pragmatune

#endif
