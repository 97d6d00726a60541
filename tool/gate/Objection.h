// A reason not to write some values, as the user reads it.

#ifndef PRAGMATUNE_TOOL_GATE_OBJECTION_H
#define PRAGMATUNE_TOOL_GATE_OBJECTION_H

#include "pragmas/Review.h"

namespace pragmatune {

struct Objection {
  /// As in "gemm.cu:12:5".
  std::string Location;
  /// What would be wrong, and what the user can do about it.
  std::string Message, Remedy;
};

using Objections = std::vector<Objection>;

/// Returns those of Found that no NOLINT comment covers, each with the remedy
/// for its check.
Objections toObjections(std::vector<Finding> Found);

/// Returns a place as Objection::Location has it.
std::string locationOf(const FileRange &Where);

/// Returns Summary, and below it two lines for each objection.
std::string describe(const std::string &Summary, const Objections &Raised);

} // namespace pragmatune

#endif
