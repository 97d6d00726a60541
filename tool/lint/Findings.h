// What is done with findings: choosing, silencing, fixing and printing them.

#ifndef PRAGMATUNE_TOOL_LINT_FINDINGS_H
#define PRAGMATUNE_TOOL_LINT_FINDINGS_H

#include "pragmas/Review.h"

#include <set>

namespace pragmatune {

/// The checks that lists such as "-huge-space" or "launch-*,dead-value" leave.
/// A list that starts by adding starts from none. Throws UsageError for a name
/// that matches no check.
std::set<std::string> chooseChecks(const std::vector<std::string> &Lists);

/// A finding with its place worked out.
struct PlacedFinding : Finding {
  std::string Path;
  /// From 1. The column counts bytes.
  std::size_t Line = 1, Column = 1;
  std::string Text, TextAbove;

  /// Whether a NOLINT comment covers it.
  bool isSilenced() const;
  /// The characters before it on its line, and in it.
  std::size_t charactersBefore() const;
  std::size_t characters() const;
};

/// Each once, in the order of files and places.
std::vector<PlacedFinding> place(std::vector<Finding> Found);

/// Applies the fixes that do not overlap, and removes their findings.
void applyFixes(std::vector<PlacedFinding> &Found);

void printAsText(const std::vector<PlacedFinding> &Found);
void printAsJson(const std::vector<PlacedFinding> &Found);
void printAsSarif(const std::vector<PlacedFinding> &Found);
void printForGitHub(const std::vector<PlacedFinding> &Found);

} // namespace pragmatune

#endif
