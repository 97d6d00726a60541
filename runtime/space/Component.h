// Parameters that restrictions tie together. A space is the product of its
// components, so each is counted, walked and sampled alone.

#ifndef PRAGMATUNE_RUNTIME_SPACE_COMPONENT_H
#define PRAGMATUNE_RUNTIME_SPACE_COMPONENT_H

#include "runtime/plan/Formula.h"
#include "runtime/space/Space.h"

namespace pragmatune {

/// A constraint that is bound to all the parameters of a space.
struct Rule {
  Restriction Written;
  Formula Condition;
  /// The positions of the parameters that it uses.
  std::vector<std::size_t> Uses;

  /// False also where it divides by zero. Throws Error where it overflows.
  bool holds(const Cell *Values) const;
};

class Component {
public:
  /// A parameter, with the values that the rules on it alone allow.
  struct Axis {
    std::size_t Position = 0;
    std::vector<std::uint32_t> Allowed;
    /// By position in the parameter's Values.
    std::vector<Cell> Cells;
  };
  /// An index into Allowed for each level.
  using Path = std::vector<std::uint32_t>;

  /// Rules must outlive this. Width is the number of parameters in the space.
  Component(std::vector<Axis> Axes, std::vector<const Rule *> Rules,
            std::size_t Width);

  SpaceSize size(std::uint64_t Effort) const;
  /// Sets this component's part of P, unless no valid part is found.
  bool sample(Random &Rng, Point &P) const;

  /// Visits each valid part once, in ascending order of Path.
  class Walk {
  public:
    explicit Walk(const Component &Owner);
    /// Sets the component's part of P, unless the walk is over.
    bool next(Point &P);

  private:
    const Component *Owner;
    std::vector<Cell> Values;
    Path Current;
    std::size_t Visited = 0;
  };

private:
  struct Level {
    Axis Choices;
    /// The rules whose last parameter this is.
    std::vector<const Rule *> Checks;
    /// The earlier levels that this one and those after it depend on.
    std::vector<std::size_t> Context;
  };
  class Counter;

  void findContexts();
  /// Gives a level a value, and tells whether its checks pass.
  bool choose(std::size_t Depth, std::uint32_t Choice,
              std::vector<Cell> &Values) const;
  /// Moves Current, which starts empty, to the next valid path. False at the
  /// end, or once Effort is spent.
  bool advance(Path &Current, std::vector<Cell> &Values,
               std::uint64_t &Effort) const;
  /// Every valid path, or null where there are many or they are hard to find.
  const std::vector<Path> *listing() const;
  bool guess(Random &Rng, std::size_t Tries, Path &Result) const;
  /// Takes a random valid value at each level, and gives the product of their
  /// numbers, whose mean is the size; 0 at a dead end.
  long double descend(Random &Rng, Path &Result) const;
  /// The mean of seeded descents.
  long double estimate() const;
  /// Whether counting would surely try more than Effort values.
  bool isBeyond(std::uint64_t Effort) const;
  /// How many descents are worth their time.
  std::size_t descents() const;
  void apply(const Path &Chosen, Point &P) const;

  std::vector<Level> Levels;
  std::size_t Width;
  mutable std::optional<long double> Estimate;
  /// The answer that the largest effort so far gave.
  mutable SpaceSize Size{.Exact = false};
  mutable std::optional<std::uint64_t> Spent;
  mutable bool TriedListing = false;
  mutable std::optional<std::vector<Path>> Listing;
};

} // namespace pragmatune

#endif
