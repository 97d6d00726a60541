// The checks that follow from the space alone.

#include "runtime/measure/Shape.h"
#include "runtime/plan/Formula.h"
#include "runtime/plan/Variant.h"
#include "runtime/tune/BudgetedSearch.h"
#include "runtime/tune/Format.h"
#include "tool/lint/Assumptions.h"
#include "tool/lint/Checks.h"
#include "tool/lint/Spaces.h"

#include <fmt/format.h>

#include <algorithm>

namespace pragmatune {
namespace {

bool isLiteralBound(const Constraint &C) {
  if (C.Rule.Origin != "__launch_bounds__" &&
      C.Rule.Origin != "reqd_work_group_size")
    return false;
  Expr Bound = Expr::parse(C.Rule.Condition);
  while (Bound.op() == Op::And)
    Bound = Expr(Bound.operands()[1]);
  return Bound.operands().size() == 2 && Bound.operands()[1].names().empty();
}

const Tunable &tunableOf(const LintedFile &File, const Parameter &Param) {
  return *std::ranges::find(File.Source.Tunables, Param.Name,
                            [](const Tunable &T) { return T.Param.Name; });
}

std::vector<std::string> deadValues(const Space &Domain, std::size_t Index) {
  std::vector<Parameter> Pinned = Domain.parameters();
  const std::vector<Value> Values = Pinned[Index].Values;
  // Samples show most values to be alive, at a small part of the cost.
  std::vector<bool> Alive(Values.size());
  Random Rng(0);
  for (std::size_t Draw = 0; Draw < 8 * Values.size(); ++Draw)
    if (const std::optional<Point> P = Domain.sample(Rng))
      Alive[(*P)[Index]] = true;
  constexpr std::size_t MostNamed = 9;
  std::vector<std::string> Dead;
  for (std::size_t I = 0; I < Values.size() && Dead.size() < MostNamed; ++I) {
    Pinned[Index].Values = {Values[I]};
    if (!Alive[I] && isEmpty(Space(Pinned, Domain.constraints())))
      Dead.push_back(Dead.size() + 1 < MostNamed ? toString(Values[I])
                                                 : "and more");
  }
  return Dead;
}

} // namespace

void findDefaultsOutside(const LintedFile &File) {
  for (const Tunable &T : File.Source.Tunables)
    if (!std::ranges::count(T.Param.Values, T.Param.Default))
      File.Found.push_back(
          {"default-outside-space", File.locate(T),
           fmt::format("the default of '{}', {}, is not among its values",
                       T.Param.Name, toString(T.Param.Default))});
  for (const Plan *P : File.plans()) {
    const Space Domain = declaredSpace(*P);
    if (const Constraint *Broken = Domain.firstBroken(defaultConfig(*P)))
      File.Found.push_back(
          {"default-outside-space",
           File.locate(Broken->Rule.Location, Broken->Rule.Text),
           fmt::format("the defaults break this restriction (with {})",
                       relevant(merged(defaultConfig(*P), Broken->Constants),
                                Broken->Rule.Condition))});
  }
}

void findRedundantRestrictions(const LintedFile &File) {
  for (const Plan *P : File.plans()) {
    // One on a size guards sizes that are not declared. One that repeats the
    // source does no harm.
    Space Domain = without(declaredSpace(*P), [](const Constraint &C) {
      return C.Rule.Origin != "restrict" || !C.Constants.empty();
    });
    const SpaceSize Whole = Domain.size();
    const std::vector<Constraint> Rules = Domain.constraints();
    for (auto C = Rules.rbegin(); C != Rules.rend() && Whole.Exact; ++C) {
      const Space Rest = without(Domain, [&](const Constraint &Other) {
        return Other.Rule.Condition == C->Rule.Condition;
      });
      if (const SpaceSize Size = Rest.size();
          !Size.Exact || Size.Count != Whole.Count || Whole.Count == 0)
        continue;
      Domain = Rest;
      File.Found.push_back(
          {"redundant-restriction", File.locate(C->Rule.Location, C->Rule.Text),
           Whole.Count == Domain.cartesian()
               ? "this restriction excludes nothing"
               : "this restriction excludes nothing that the others allow"});
    }
  }
}

void findDeadValues(const LintedFile &File) {
  for (const Plan *P : File.plans()) {
    const Space Domain = without(declaredSpace(*P), isLiteralBound);
    if (isEmpty(Domain)) {
      File.Found.push_back({"dead-value", File.locate(*P),
                            "no configuration meets the restrictions"});
      continue;
    }
    for (std::size_t I = 0;
         I < P->Parameters.size() && !Domain.constraints().empty(); ++I)
      if (const std::vector<std::string> Dead = deadValues(Domain, I);
          !Dead.empty())
        File.Found.push_back(
            {"dead-value", File.locate(tunableOf(File, P->Parameters[I])),
             fmt::format("no valid configuration has {}={}",
                         P->Parameters[I].Name, fmt::join(Dead, ", "))});
  }
}

void findLiteralBounds(const LintedFile &File) {
  // No GPU has larger blocks, so this bound loses nothing.
  constexpr std::string_view Largest = " <= 1024";
  for (const Plan &P : File.Source.Plans) {
    const Space Domain = declaredSpace(P);
    for (const Constraint &C : Domain.constraints())
      if (isLiteralBound(C) && !C.Rule.Condition.ends_with(Largest))
        if (const auto Lost =
                counterexample(without(Domain, isLiteralBound), C))
          File.Found.push_back(
              {"launch-bounds", File.locate(C.Rule.Location, C.Rule.Origin),
               fmt::format("this fixed bound excludes configurations such as "
                           "{}; write it in terms of the tunables",
                           relevant(*Lost, C.Rule.Condition))});
  }
}

void findHugeSpaces(const LintedFile &File) {
  // Searches do well on one configuration in some thousands.
  constexpr long double MostForEachTried = 10'000;
  constexpr std::size_t MostNamed = 3;
  const std::size_t Budget = File.Options.Budget.value_or(DefaultBudget);
  for (const Plan *P : File.plans()) {
    const SpaceSize Size = declaredSpace(*P).size();
    if (Size.Count <= MostForEachTried * Budget)
      continue;
    std::vector<Parameter> Widest = P->Parameters;
    std::ranges::stable_sort(
        Widest, std::greater(),
        [](const Parameter &Param) { return Param.Values.size(); });
    std::vector<std::string> Causes;
    for (std::size_t I = 0; I < std::min(Widest.size(), MostNamed); ++I)
      Causes.push_back(
          fmt::format("{} ({})", Widest[I].Name, Widest[I].Values.size()));
    File.Found.push_back(
        {"huge-space", File.locate(*P),
         fmt::format("the space has {} configurations for a budget of {}; the "
                     "tunables with the most values are {}",
                     formatCount(Size), Budget, fmt::join(Causes, ", "))});
  }
}

} // namespace pragmatune
