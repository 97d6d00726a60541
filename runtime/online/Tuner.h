#ifndef PRAGMATUNE_ONLINE_TUNER_H
#define PRAGMATUNE_ONLINE_TUNER_H

#include "runtime/online/Calls.h"
#include "runtime/online/Economy.h"
#include "runtime/online/Known.h"
#include "runtime/store/Store.h"

#include <condition_variable>
#include <thread>

namespace pragmatune {

/// Seconds since the first call of this.
double onlineClock();

/// Prints a warning, unless one with that Cause has been printed.
void tellOnce(std::string_view What, const std::string &Cause);

/// One kernel in one context of an application. Tuner.cpp has what a call does,
/// and TunerThread.cpp what goes on between calls.
class Tuner {
public:
  /// Alone is the plan of Source's launch. Source and Options outlive this.
  Tuner(const OnlinePlan &Source, std::shared_ptr<const Plan> Alone,
        const OnlineOptions &Options, std::unique_ptr<Attachment> Given);
  ~Tuner();

  void launch(RawQueue Queue, std::span<const CallForm::Passed> Arguments);

  /// As OnlineKernel's.
  bool settled() const;
  std::string configuration() const;

private:
  /// Work that the thread has left for a call.
  struct Errand {
    const std::function<void(const Call &)> &Work;
    double Seconds = 0;
    std::exception_ptr Failure;
  };

  /// The calls that have one Call::Key.
  struct Sized {
    Problem Size;
    /// CallForm::aliasesOf.
    std::string Aliases;
    /// There is nothing to launch, and so no variant.
    bool IsEmpty = false;
    /// Default has no Code.
    Variant Best, Default;
    std::vector<CallForm::Fixed> Fixed;
    /// Its next turn comes no sooner than at so many calls.
    std::uint64_t Count = 0, TurnAt = 0;
    double LastCall = 0, NextProbe = 0;
    /// From the latest launch that was timed.
    std::optional<double> ProbeMs;
    SlowDown Watch;
    bool Settled = false, Afresh = false, Captured = false;
    Errand *Pending = nullptr;

    bool waits() const { return !Settled && ProbeMs && Count >= TurnAt; }
  };
  class SizedCalls;

  std::shared_ptr<Sized> addSize();
  std::shared_ptr<LoadedKernel> program(const Config &Values);
  std::shared_ptr<LoadedKernel> prebuilt();
  void capture(RawQueue Queue, Sized &S);
  void runErrand(RawQueue Queue, Sized &S);
  void probe(RawQueue Queue, Sized &S);
  void giveUp(const std::string &Cause);

  void startThread();
  void stopThread();
  void work(const std::stop_token &Stop);
  void takeTurn(Sized &S, Store &Measured, const std::stop_token &Stop);

  const OnlinePlan &Source;
  const std::shared_ptr<const Plan> Alone;
  const OnlineOptions &Options;
  const std::unique_ptr<Attachment> Device;
  const CallForm Form;
  const Config Defaults;
  Known Winners;
  std::string CaptureFolder;

  /// Guards all below. A call holds it throughout.
  mutable std::mutex Lock;
  std::condition_variable_any Changed;
  bool Tunes = true, HasStarted = false;
  Call Current;
  std::map<std::vector<std::int64_t>, std::shared_ptr<Sized>> Sizes;
  std::shared_ptr<Sized> Latest;
  /// Whatever a call has launched stays loaded, since a graph may hold it.
  std::map<Config, std::shared_ptr<LoadedKernel>> Programs;
  std::uint64_t Count = 0;
  std::size_t Captures = 0;
  double NextProbe = 0;
  std::jthread Thread;
};

} // namespace pragmatune

#endif
