#ifndef PRAGMATUNE_RUNTIME_RUNNER_VARIANTRUNNER_H
#define PRAGMATUNE_RUNTIME_RUNNER_VARIANTRUNNER_H

#include "runtime/runner/DeviceArguments.h"
#include "runtime/runner/DriverRun.h"
#include "runtime/runner/KernelCache.h"
#include "runtime/runner/ReferenceOutputs.h"
#include "runtime/support/PinnedThreads.h"
#include "runtime/support/SharedLibrary.h"

#include <ctime>

namespace pragmatune {

/// The inside of a worker: it compiles, checks and times variants.
class VariantRunner {
public:
  /// See Watchdog for Socket.
  explicit VariantRunner(int Socket) : Guard(Socket) {}

  Reply handle(const Request &Job);

private:
  /// One launch of one configuration.
  struct Variant {
    CompileJob Job;
    KernelCache::Compiled Binary;
    LaunchShape Shape;
    DeviceArguments *Data = nullptr;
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
  double launch(const Variant &V, const Geometry &Threads,
                std::span<const KernelArgument> Arguments);
  /// These throw VariantFailure for what a variant must not do.
  void checkTime(double Milliseconds) const;
  void checkDamage(const std::string &Damage);
  void compare(std::size_t Launch, const Config &Values, const ArgumentShape &A,
               std::span<const std::byte> Expected,
               std::span<const std::byte> Actual) const;
  /// Launches on fresh buffers, and throws VariantFailure after a stray write.
  double launchChecked(const Variant &V);
  double verify(std::size_t Launch, const Config &Values, const Variant &V);
  /// One run of a launch, or of all that its driver launches, on restored data.
  double runAgain(std::size_t Launch, const Config &Values,
                  const std::vector<Variant> &Variants);
  void time(const Request &Job, const std::vector<Variant> &Variants,
            std::optional<double> FirstMs, Measurement &Result);
  ReferenceOutputs::Outputs outputsOf(std::size_t Launch, const Config &Values,
                                      const SourceText &Entry,
                                      const Source &Code);

  // In BenchEnergy.cpp.
  double energyOf(const Config &Values, const std::vector<Variant> &Variants,
                  double Milliseconds);

  // In BenchDrivers.cpp. First is the first launch that names a driver.
  double play(const Step &Next, const std::vector<Variant> &Variants);
  /// Calls the driver, and keeps its script. See gets what it compares.
  double drive(std::size_t First, const Config &Values,
               const std::vector<Variant> &Variants,
               const std::function<void(const DriverRun::Output &)> &See);
  ReferenceOutputs::Outputs drivenOutputs(std::size_t First,
                                          const Config &Values);
  double verifyDriven(std::size_t First, const Config &Values,
                      const std::vector<Variant> &Variants);

  Watchdog Guard;
  Assignment Work;
  Bindings Constants;
  std::unique_ptr<Device> Target;
  std::optional<KernelCache> Compiled;
  std::vector<DeviceArguments> Workloads;
  /// By the first launch of each driver.
  std::map<std::size_t, DriverBuffers> Stocks;
  /// The drivers' code, by its text.
  std::map<std::string, SharedLibrary> Libraries;
  Bytes Staging;
  std::optional<ReferenceOutputs> Truth;
  /// The joules of restoring buffers of these sizes.
  std::map<std::vector<std::size_t>, double> Restoring;

  /// These describe the request in hand.
  double TimeoutSeconds = 0;
  Stage Running = Stage::Run;
  bool Damaged = false;
  std::vector<std::string> Warnings;
  std::optional<PinnedThreads> Pinned;
  LaunchTime Latest;
  /// The processor time when the latest kernel started, and what it used.
  std::clock_t Started = 0, Busy = 0;
};

} // namespace pragmatune

#endif
