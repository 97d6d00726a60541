// What the final round has learned about correctness, beyond each
// configuration's own measurement. The store keeps it, so that repeating a
// finished command runs nothing.

#ifndef PRAGMATUNE_RUNTIME_STORE_FINALCHECKS_H
#define PRAGMATUNE_RUNTIME_STORE_FINALCHECKS_H

#include "runtime/measure/Measurement.h"
#include "runtime/plan/ValueJson.h"

namespace pragmatune {

/// How a configuration that is right at the tuned size fails at another.
struct SizeFailure {
  Problem Size;
  Status Outcome = Status::Wrong;
  std::string Message;
  /// A condition on the sizes that would admit it, as in "n % ITEMS == 0".
  std::string Restriction;

  bool operator==(const SizeFailure &) const = default;
};

/// Returns the failure and its remedy, as in "wrong at n=7: ...; if ...".
std::string describe(const SizeFailure &Failure);

/// What a checker for races has said of one configuration.
struct RaceVerdict {
  /// The checker's name, or empty if none could run the configuration.
  std::string Checker;
  /// Its finding, or empty where there is none. With no Checker, the reason.
  std::string Message;

  bool isFault() const { return !Checker.empty() && !Message.empty(); }
  bool operator==(const RaceVerdict &) const = default;
};

struct FinalChecks {
  /// Measurement::Vacuous of the default configuration.
  std::string Vacuous;
  /// Each configuration that was tried at other sizes, with its failure if it
  /// had one.
  std::map<Config, std::optional<SizeFailure>> AtOtherSizes;
  /// The default passed a telling check at one of those sizes at least.
  bool HadOtherSize = false;
  /// What built the finalists on a GPU, as in "nvcc 13.0.88", or else empty.
  std::string Compiler;
  /// What each finalist uses, if the search had another compiler.
  std::map<Config, Resources> ShippedUsage;
  /// Each finalist that has been offered to a checker, the default too.
  std::map<Config, RaceVerdict> Races;

  bool hasRace(const Config &Values) const;
  bool failsAtOtherSizes(const Config &Values) const;
  bool rejects(const Config &Values) const {
    return hasRace(Values) || failsAtOtherSizes(Values);
  }
  bool operator==(const FinalChecks &) const = default;
};

Json toJson(const FinalChecks &Checks);
/// Throws for JSON of another shape.
FinalChecks toFinalChecks(const Json &Object);

} // namespace pragmatune

#endif
