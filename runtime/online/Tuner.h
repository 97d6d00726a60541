// What a call of an OnlineKernel does in one context of an application: it
// launches the best variant so far, and now and then lends its arguments to the
// TuningThread.

#ifndef PRAGMATUNE_RUNTIME_ONLINE_TUNER_H
#define PRAGMATUNE_RUNTIME_ONLINE_TUNER_H

#include "runtime/online/TuningThread.h"

namespace pragmatune {

class Tuner {
public:
  /// Kernel is the plan of Source's launch. Source and Options outlive this.
  Tuner(const OnlinePlan &Source, std::shared_ptr<const Plan> Kernel,
        const OnlineOptions &Options, std::unique_ptr<Attachment> Given);

  void launch(RawQueue Queue,
              std::span<const ArgumentBinder::Passed> Arguments);

  /// These are as OnlineKernel's.
  bool settled() const;
  std::string configuration() const;

private:
  std::shared_ptr<SizeState> addSize();
  std::shared_ptr<LoadedKernel> program(const Config &Values);
  std::shared_ptr<LoadedKernel> prebuilt();
  void capture(RawQueue Queue, SizeState &S);
  void runPendingWork(RawQueue Queue, SizeState &S);
  void probe(RawQueue Queue, SizeState &S);

  TunerState State;
  std::string CaptureFolder;

  /// TunerState::Lock guards these.
  Call Current;
  std::shared_ptr<SizeState> Latest;
  std::size_t Captures = 0;
  double NextProbe = 0;
  TuningThread Thread{State};
};

} // namespace pragmatune

#endif
