// The interface between the search of one size and the calls that it borrows.

#ifndef PRAGMATUNE_RUNTIME_ONLINE_APPLICATIONCALLS_H
#define PRAGMATUNE_RUNTIME_ONLINE_APPLICATIONCALLS_H

#include "runtime/online/ArgumentBinder.h"

namespace pragmatune {

/// Thrown where a size has to wait for its next turn.
class Paused : public std::exception {};

/// An application's calls at one size, as the thread that tunes sees them. What
/// waits throws Paused or Interrupted.
class ApplicationCalls {
public:
  virtual ~ApplicationCalls() = default;

  /// Has a coming call do Work before its own launch, with the device to
  /// itself. Gives the seconds that this took.
  virtual double inCall(const std::function<void(const Call &)> &Work) = 0;

  /// Waits until the application can afford to lose Estimate seconds, and runs
  /// Step, which gives the seconds that it did lose.
  virtual void spend(double Estimate, const std::function<double()> &Step) = 0;

  /// From now on, calls launch V.
  virtual void promote(const Variant &V) = 0;

  /// How many more will come, if the application said so.
  virtual std::optional<double> left() = 0;

  /// Whether another size waits to be tuned.
  virtual bool othersWait() = 0;
};

} // namespace pragmatune

#endif
