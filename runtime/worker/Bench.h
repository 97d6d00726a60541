#ifndef PRAGMATUNE_RUNTIME_WORKER_BENCH_H
#define PRAGMATUNE_RUNTIME_WORKER_BENCH_H

#include "runtime/support/PinnedThreads.h"
#include "runtime/worker/Answers.h"
#include "runtime/worker/Kernels.h"
#include "runtime/worker/Workload.h"

#include <ctime>

namespace pragmatune {

/// The inside of a worker: it compiles, checks and times variants.
class Bench {
public:
  /// See Watchdog for Socket.
  explicit Bench(int Socket) : Guard(Socket) {}

  Reply handle(const Request &Job);

private:
  /// One launch of one configuration.
  struct Variant {
    CompileJob Job;
    Kernels::Compiled Binary;
    LaunchShape Shape;
    Workload *Data = nullptr;
    /// Who is to blame while it runs.
    Stage Runs = Stage::Run;
  };

  void assign(const Assignment &New);
  void tryVariant(const Request &Job, Reply &Out);
  Variant compile(std::size_t Launch, const Config &Values,
                  const SourceText &Entry, const Source &Code,
                  const std::string &Binary = "");
  void compileAhead(const Request &Job);
  void prepare(const Variant &V);
  /// Gives milliseconds.
  double launch(const Variant &V);
  /// Launches on fresh buffers, and throws VariantFailure after a stray write.
  double launchChecked(const Variant &V);
  double verify(std::size_t Launch, const Config &Values, const Variant &V);
  void time(const Request &Job, const std::vector<Variant> &Variants,
            std::optional<double> FirstMs, Measurement &Result);
  Answers::Outputs outputsOf(std::size_t Launch, const Config &Values,
                             const SourceText &Entry, const Source &Code);

  Watchdog Guard;
  Assignment Work;
  Bindings Constants;
  std::unique_ptr<Device> Target;
  std::optional<Kernels> Compiled;
  std::vector<Workload> Workloads;
  std::optional<Answers> Truth;

  /// These describe the request in hand.
  double TimeoutSeconds = 0;
  Stage Running = Stage::Run;
  bool Damaged = false;
  std::optional<PinnedThreads> Pinned;
  LaunchTime Latest;
  /// The processor time when the latest kernel started, and what it used.
  std::clock_t Started = 0, Busy = 0;
};

} // namespace pragmatune

#endif
