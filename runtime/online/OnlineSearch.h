// The tuning of one size inside an application, until it settles or has to
// pause. It is a ProblemSearch on an ApplicationExecutor, which goes on only
// while it pays, and saves each new winner at once.

#ifndef PRAGMATUNE_RUNTIME_ONLINE_ONLINESEARCH_H
#define PRAGMATUNE_RUNTIME_ONLINE_ONLINESEARCH_H

#include "runtime/online/ApplicationExecutor.h"
#include "runtime/online/WinnerCache.h"
#include "runtime/tune/ProblemSearch.h"

namespace pragmatune {

class OnlineSearch {
public:
  /// Job has the one size that App has. All references must outlive this.
  OnlineSearch(const Task &Job, ApplicationExecutor &Exec, Store &Results,
               WinnerCache &Winners, ApplicationCalls &App);

  /// With Remeasure, stored times no longer hold. Returns why the data cannot
  /// tell a wrong candidate from a right one, or "" once the size has settled.
  /// Throws as ApplicationCalls does, and Error where nothing can be tuned.
  std::string run(bool Remeasure);

private:
  bool pays(double ExtraCost);
  void recordBaseline();
  StopReason explore();
  void save();

  const Task &Job;
  ApplicationExecutor &Exec;
  const LiveVariants &Live;
  Store &Results;
  WinnerCache &Winners;
  ApplicationCalls &App;
  const TuneOptions Options;
  ProblemSearch Search;
  /// The winners of other sizes and devices, which are tried first.
  std::vector<Config> Guests;
};

} // namespace pragmatune

#endif
