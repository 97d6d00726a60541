// The Executor inside an application. A candidate is verified in a sandbox,
// timed against the best so far on the input of real calls, and checked on that
// input before it takes the best one's place. So measuring a configuration may
// change what the application launches.

#ifndef PRAGMATUNE_RUNTIME_ONLINE_APPLICATIONEXECUTOR_H
#define PRAGMATUNE_RUNTIME_ONLINE_APPLICATIONEXECUTOR_H

#include "runtime/online/SandboxVerifier.h"
#include "runtime/online/ShadowBuffers.h"

namespace pragmatune {

/// What the calls at one size launch. Both variants have their Code.
struct LiveVariants {
  Variant Default, Best;
  /// A recent time of Best.
  double BestMs = 0;
  /// ArgumentBinder::aliasesOf.
  std::string Aliases;
};

/// Whatever waits for the application throws Paused or Interrupted.
class ApplicationExecutor final : public Executor {
public:
  /// Job has the one size that App has.
  ApplicationExecutor(const Task &Job, const ArgumentBinder &Binder,
                      Attachment &Device, ApplicationCalls &App,
                      LiveVariants Given);

  /// Takes the data of a coming call. Where that cannot tell a wrong candidate
  /// from a right one, the result is Vacuous and nothing may be run.
  Measurement select(const ProblemSetup &Setup) override;
  void setTimes(const KnownTimes &) override {}
  std::size_t capacity() const override { return 1; }
  void submit(const Config &Values) override { Submitted = Values; }
  std::optional<Completion> poll() override;
  void cancel() override { Submitted.reset(); }
  /// If Values is the best so far and fails, the default takes its place.
  Completion runAlone(const Config &Values, Request::Timer Time) override;

  const LiveVariants &live() const { return Live; }
  /// Gives the best its stored time, to which all later times then relate.
  void setBestTime(double Milliseconds) { Live.BestMs = Milliseconds; }
  /// These return the seconds that the application is expected to lose.
  double selectCost() const { return Sandbox.startingCost(); }
  double candidateCost() const { return Sandbox.cost() + roundCost(); }

private:
  double roundCost() const;
  void experiment(const std::function<void(const Call &)> &Work);
  double timeLive(const Config &Values);
  Measurement tryCandidate(const Config &Values);
  double contest(const Variant &Rival);
  void checkOnLiveData(const Variant &Rival);

  const Task &Job;
  const ArgumentBinder &Binder;
  Attachment &Device;
  ApplicationCalls &App;
  LiveVariants Live;
  Bindings Constants;
  ShadowBuffers Copies;
  SandboxVerifier Sandbox;
  std::optional<Config> Submitted;
};

} // namespace pragmatune

#endif
