// What is known of the space that a set of results was taken from.

#ifndef PRAGMATUNE_RUNTIME_STORE_SPACENOTES_H
#define PRAGMATUNE_RUNTIME_STORE_SPACENOTES_H

#include "runtime/plan/ValueJson.h"

namespace pragmatune {

struct SpaceNotes {
  /// As they were declared. A result may have other values too.
  std::vector<Parameter> Parameters;
  /// Otherwise Parameter::Default means nothing.
  bool HasDefault = false;
  /// How many configurations the restrictions leave.
  std::optional<double> Valid;
  /// Whether each of those has a result. Other tuners' files do not say.
  std::optional<bool> Whole;
  /// What was tuned for, where that is not time.
  std::string Objective;
};

Json toJson(const SpaceNotes &Notes);
/// Throws Error for JSON of another shape.
SpaceNotes toSpaceNotes(const Json &Object);

} // namespace pragmatune

#endif
