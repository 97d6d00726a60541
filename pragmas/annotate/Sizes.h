// Writes the host's formulas in the terms of a launch description. With a
// capture it solves them for their unknowns, and keeps only those that give
// what was recorded.

#ifndef PRAGMATUNE_PRAGMAS_ANNOTATE_SIZES_H
#define PRAGMATUNE_PRAGMAS_ANNOTATE_SIZES_H

#include "pragmas/annotate/KernelFacts.h"
#include "runtime/plan/Value.h"

namespace pragmatune {

class Sizes {
public:
  explicit Sizes(Knobs &Found) : Found(Found) {}

  /// Adds an integer argument, or with a capture, the length of a buffer.
  void addArgument(const std::string &Name, std::int64_t Number);
  void addLength(std::int64_t Count) { Lengths.insert(Count); }
  void reserve(const std::string &Name) { Taken.insert(Name); }

  bool followsTunable(const Terms &Formula) const;
  /// Returns nothing where the formula has an unknown that is not solved.
  std::optional<std::string> spell(const Terms &Formula) const;
  /// Returns the formula if it gives Wanted, for some value of one unknown.
  /// Scale is what a grid's unknown would be divided by.
  std::optional<std::string> fit(const Terms &Formula, std::int64_t Wanted,
                                 std::int64_t Scale = 1);
  /// Returns a number above Least and up to Most, by the arguments if they give
  /// one.
  std::string spellNumber(std::int64_t Least, std::int64_t Most) const;

  /// The arguments and the solved unknowns, in order.
  std::vector<std::pair<std::string, std::int64_t>> Values;

private:
  std::optional<std::int64_t> valueOf(const Terms &Formula) const;

  Knobs &Found;
  /// The name of each unknown, by FormulaTerm::Key.
  std::map<std::string, std::string> Solved;
  std::set<std::int64_t> Lengths;
  std::set<std::string> Taken;
};

} // namespace pragmatune

#endif
