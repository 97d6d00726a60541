// The thread that tunes one kernel between an application's calls. It gives the
// sizes turns, each of which is an OnlineSearch.

#ifndef PRAGMATUNE_RUNTIME_ONLINE_TUNINGTHREAD_H
#define PRAGMATUNE_RUNTIME_ONLINE_TUNINGTHREAD_H

#include "runtime/online/TunerState.h"
#include "runtime/store/Store.h"

#include <thread>

namespace pragmatune {

class TuningThread {
public:
  /// State must outlive this.
  explicit TuningThread(TunerState &State) : State(State) {}
  ~TuningThread();

  /// Starts the thread the first time. The caller holds TunerState::Lock.
  void start();

private:
  void work(const std::stop_token &Stop);
  void takeTurn(SizeState &S, Store &Results, const std::stop_token &Stop);

  TunerState &State;
  bool HasStarted = false;
  std::jthread Thread;
};

} // namespace pragmatune

#endif
