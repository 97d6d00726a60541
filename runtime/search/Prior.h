// What was measured on another device, size or version of a kernel. It guides a
// search, and never counts as a measurement.

#ifndef PRAGMATUNE_RUNTIME_SEARCH_PRIOR_H
#define PRAGMATUNE_RUNTIME_SEARCH_PRIOR_H

#include "runtime/search/Outcome.h"

namespace pragmatune {

/// Results whose costs compare with each other: one kernel, device and size.
/// Only their order counts. They may have other parameters and values than the
/// space, which are matched by name.
struct Prior {
  /// Where it came from, for messages.
  std::string Origin;
  std::vector<Parameter> Parameters;
  /// As positions in Parameters.
  std::vector<Outcome> Results;
};

struct PriorResult {
  Config Values;
  /// Lower is better. Absent for a failure.
  std::optional<double> Cost;
};

/// Keeps the parameters that every result has.
Prior makePrior(std::string Origin, const std::vector<PriorResult> &Results);

/// A prior in the terms of a space. Parameters that only the prior has are
/// dropped, and results that then coincide keep the best.
struct Overlap {
  /// For each parameter of the space: it is tuned here, and the prior has it.
  std::vector<bool> Shared;
  /// Best first, with position 0 for what is not shared. Results with a value
  /// that the space lacks are left out.
  std::vector<Outcome> Results;

  bool isUseful() const { return !Results.empty() && Results[0].Cost < Failed; }
};
Overlap overlap(const Prior &Known, const Space &Domain);

/// Why Known says nothing about Domain, as a clause for a message. Nothing
/// where it is of use.
std::optional<std::string> whyUseless(const Prior &Known, const Space &Domain);

} // namespace pragmatune

#endif
