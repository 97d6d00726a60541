// A worker's hold on its device. Workloads compile and launch through it, so
// that every step runs under the watchdog and is charged to the right party.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_DEVICESESSION_H
#define PRAGMATUNE_RUNTIME_RUNNER_DEVICESESSION_H

#include "runtime/measure/Shape.h"
#include "runtime/runner/BufferContents.h"
#include "runtime/runner/DeviceChecker.h"
#include "runtime/runner/KernelCache.h"

#include <ctime>

namespace pragmatune {

/// One kernel, compiled and shaped for one configuration.
struct CompiledVariant {
  CompileJob Job;
  KernelCache::Entry Binary;
  LaunchShape Shape;
  /// Stage::Run, or Stage::Reference for a reference kernel.
  Stage RunsAs = Stage::Run;
  Config Values;
};

/// What was seen of a series of launches, apart from their times.
struct LaunchNotes {
  /// The processor time that they used, on all cores together.
  double ProcessorMs = 0;
  std::optional<double> ClockMhz;
  Disturbance Doubt = Disturbance::None;
  /// The job was suspended, which makes the times worthless.
  bool Suspended = false;
};

class DeviceSession {
public:
  /// Opens Work's device. Guard outlives this.
  DeviceSession(Assignment Work, Watchdog &Guard);
  DeviceSession(const DeviceSession &) = delete;
  DeviceSession &operator=(const DeviceSession &) = delete;

  /// Goes on to another plan or size, and keeps the compiled kernels.
  void assign(Assignment New);
  /// The device checks the variant's launches if the request Verifies.
  void startRequest(double TimeoutSeconds, bool Verifies);

  const Assignment &work() const { return Work; }
  const Config &defaults() const { return Defaults; }
  /// Returns Values with the problem's sizes and the device's properties.
  Bindings bindings(const Config &Values) const;
  LaunchShape shapeFor(const Launch &L, const Config &Values) const;
  /// Returns the shape of an argument that is none of a launch's.
  ArgumentShape shapeFor(const Argument &A, const Config &Values) const {
    return argumentShape(A, bindings(Values), Defaults, Constants);
  }
  /// Returns what the one buffer that all of Users point to starts with.
  BufferContents contentsOf(std::span<const ArgumentShape> Users) const;

  /// Comes before buffers are made that take so many Bytes with those that are
  /// there already.
  void expectBuffers(double Bytes);
  /// Returns null where the host checks the buffers: they are small, or in its
  /// own memory.
  DeviceChecker *checker() { return ChecksOnDevice ? &*Checker : nullptr; }
  /// Comes before the memory of any answer is freed.
  void forgetAnswers();

  Device &device() { return *Target; }
  KernelCache &kernels() { return *Kernels; }
  Watchdog &watchdog() { return Guard; }

  /// Compiles L's kernel, or its reference kernel for Stage::Reference. Binary,
  /// unless empty, is what another worker made of it.
  CompiledVariant compile(const Launch &L, const Config &Values,
                          Stage RunsAs = Stage::Run,
                          const std::string &Binary = "");
  /// Throws Error, or kills the worker in a stage that is no variant's, if the
  /// compiler fails on an empty kernel.
  void testCompiler();
  /// Compiles one of the plan's launches, and adds what Workload::build must to
  /// Out.
  CompiledVariant build(const Launch &L, const Request &Job, Reply &Out);

  /// Runs a kernel to its end, and returns the device's milliseconds.
  double launch(const CompiledVariant &V, const Geometry &Threads,
                std::span<const KernelArgument> Arguments);
  /// Runs a batch of a variant's runs, and returns their mean milliseconds.
  double launch(const LaunchBatch &Batch);
  /// Returns the notes on the launches since the last call.
  LaunchNotes takeNotes();

  /// Throws VariantFailure if a run of this length is past the request's limit.
  void checkTime(double Milliseconds) const;
  /// Throws VariantFailure unless Damage, which describes a stray write, is
  /// empty.
  void checkDamage(const std::string &Damage);
  /// Whether this request has seen a stray write, so that the worker must go.
  bool isDamaged() const { return Damaged; }

private:
  void requireCompiler(const Launch &L);
  double launchLimit() const;
  double watch(Stage RunsAs, const std::function<LaunchTime()> &Launch);

  Watchdog &Guard;
  Assignment Work;
  Config Defaults;
  Bindings Constants;
  std::unique_ptr<Device> Target;
  std::optional<KernelCache> Kernels;
  std::optional<DeviceChecker> Checker;
  bool ChecksOnDevice = false, HasTriedChecker = false;

  double TimeoutSeconds = 0;
  bool Damaged = false, Verifying = false;
  LaunchNotes Notes;
  /// The stage of the latest launch, and the processor time at its start.
  Stage Running = Stage::Run;
  std::clock_t Started = 0;
};

/// Returns what Step does. An Error from it becomes Status::LaunchFailed.
template <typename Function> auto orLaunchFailure(Function Step) {
  try {
    return Step();
  } catch (const VariantFailure &) {
    throw;
  } catch (const Error &Failure) {
    throw VariantFailure(Status::LaunchFailed, Failure.what());
  }
}

} // namespace pragmatune

#endif
