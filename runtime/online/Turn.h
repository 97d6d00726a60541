#ifndef PRAGMATUNE_ONLINE_TURN_H
#define PRAGMATUNE_ONLINE_TURN_H

#include "runtime/online/Known.h"
#include "runtime/online/Proving.h"
#include "runtime/online/Shadows.h"
#include "runtime/tune/TrialHistory.h"

namespace pragmatune {

/// The tuning of one size inside an application, until it settles or has to
/// pause. A candidate is proved in a worker, timed against the best so far on
/// the input of real calls, and checked against it there before it takes its
/// place.
class Turn {
public:
  struct Start {
    /// With their Code. Best is what calls launch.
    Variant Default, Best;
    /// A recent time of Best.
    double BestMs = 0;
    /// Stored times no longer hold.
    bool Afresh = false;
    std::string Aliases;
  };

  /// T has the one size that App has.
  Turn(const Task &T, const CallForm &Form, Attachment &Device, Store &Measured,
       Known &Winners, Calls &App, Start Given);

  /// False where the data cannot tell a wrong candidate from a right one.
  /// Throws as Calls does, and Error where nothing can be tuned.
  bool run();

private:
  bool inSpace(const Config &Values) const;
  bool pays(double Cost);
  double pairCost() const;
  void experiment(const std::function<void(const Call &)> &Work);
  bool takeData();
  void confirm();
  StopReason search();
  Trial judge(const Config &Values);
  /// Promotes Rival if it is faster and right, and gives its time.
  double contest(const Variant &Rival);
  void check(const Variant &Rival);
  void record(const Config &Values, double Milliseconds);
  void save();

  const Task &Job;
  const CallForm &Form;
  Attachment &Device;
  Store &Measured;
  Known &Winners;
  Calls &App;
  Start Now;
  Bindings Constants;
  TrialHistory Book;
  Shadows Copies;
  Proving Worker;
  std::vector<Config> Guests;
  Config Next;
  std::size_t Tried = 0;
};

} // namespace pragmatune

#endif
