#include "tool/lint/Assumptions.h"

#include "runtime/measure/Shape.h"
#include "runtime/plan/Formula.h"
#include "runtime/plan/Variant.h"
#include "runtime/tune/SizeLadder.h"
#include "tool/lint/Spaces.h"

#include <fmt/args.h>
#include <fmt/format.h>

#include <algorithm>

namespace pragmatune {
namespace {

/// Returns Size under the names that the kernel's own description has too. The
/// host's constants take the place of others.
Bindings sizesFor(const Assumption &Assumed, const Problem &Size) {
  const std::string Own =
      Assumed.Kernel.substr(0, Assumed.Kernel.find('<')) + "::";
  Bindings Known = Size;
  for (const auto &[Name, V] : Size)
    if (Name.starts_with(Own))
      Known[Name.substr(Own.size())] = V;
  return merged(Assumed.FixedSizes, Known);
}

/// Returns nothing where the condition has no value.
std::optional<bool> holds(const Assumption &Assumed,
                          const Bindings &Names) try {
  return toInteger(evaluate(Assumed.Condition, Names)) != 0;
} catch (const Error &) {
  return std::nullopt;
}

Finding findingOf(const Assumption &Assumed, const Bindings &Names) {
  fmt::dynamic_format_arg_store<fmt::format_context> Figures;
  for (const ExprText &Figure : Assumed.Figures)
    Figures.push_back(toString(evaluate(Figure, Names)));
  Finding Found = Assumed.IfBroken;
  Found.Message = fmt::vformat(Found.Message, Figures);
  if (const std::string With = relevant(Names, Assumed.Condition);
      !With.empty())
    Found.Message += " (with " + With + ")";
  return Found;
}

std::vector<Problem> awkwardSizes(const Plan &P, const Problem &Declared) {
  std::vector<Problem> Sizes;
  // A size that follows the device is unknown here.
  if (Declared.size() == P.Sizes.size())
    for (const SizeLadder &Ladder : sizeLadders(P, Declared, {}))
      for (const SizeRung &Rung : Ladder.Rungs)
        Sizes.insert(Sizes.end(), Rung.Problems.begin(), Rung.Problems.end());
  return Sizes;
}

} // namespace

std::string relevant(Bindings Values, const ExprText &Condition) {
  const std::set<std::string> Names = Expr::parse(Condition).names();
  std::erase_if(Values,
                [&](const auto &V) { return !Names.contains(V.first); });
  return toString(Values);
}

const Plan &planOf(const Analysis &Source, const Assumption &Assumed) {
  return *std::ranges::find_if(Source.Plans, [&](const Plan &P) {
    return std::ranges::count(P.Launches, Assumed.Kernel, &Launch::Kernel) > 0;
  });
}

std::optional<Finding> testInSpace(const Plan &P, const Assumption &Assumed) {
  const Space Domain = declaredSpace(P);
  for (const Problem &Size : problemsOf(P, nullptr)) {
    const Bindings Known = sizesFor(Assumed, Size);
    if (!holds(Assumed, merged(defaultConfig(P), Known)).has_value())
      continue;
    if (const std::optional<Config> Example =
            counterexample(Domain, {{Assumed.Condition}, Known}))
      return findingOf(Assumed, merged(*Example, Known));
  }
  return std::nullopt;
}

std::optional<Finding> testChange(const Plan &P, const Assumption &Assumed,
                                  const Config &Values) {
  const Config Defaults = defaultConfig(P);
  if (relevant(Values, Assumed.Condition) ==
      relevant(Defaults, Assumed.Condition))
    return std::nullopt;
  for (const Problem &Declared : problemsOf(P, nullptr)) {
    if (const Bindings Names = merged(Values, sizesFor(Assumed, Declared));
        holds(Assumed, Names) == false)
      return findingOf(Assumed, Names);
    for (const Problem &Size : awkwardSizes(P, Declared)) {
      const Bindings Known = sizesFor(Assumed, Size);
      if (holds(Assumed, merged(Values, Known)) != false ||
          holds(Assumed, merged(Defaults, Known)) != true)
        continue;
      if (const Space There = spaceOf(P, {Size}, nullptr);
          !There.firstBroken(Values) && !There.firstBroken(Defaults))
        return findingOf(Assumed, merged(Values, Known));
    }
  }
  return std::nullopt;
}

} // namespace pragmatune
