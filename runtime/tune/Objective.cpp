#include "runtime/tune/Objective.h"

#include "runtime/measure/Shape.h"
#include "runtime/plan/Formula.h"
#include "runtime/plan/MeasuredNames.h"
#include "runtime/search/Outcome.h"

#include "runtime/plan/Variant.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <cmath>

namespace pragmatune {
namespace {

std::optional<double> valueOf(const ExprText &Text, const Bindings &Names) {
  try {
    return toReal(evaluate(Text, Names));
  } catch (const Error &) {
    return std::nullopt;
  }
}

double wattsOf(const Reading &Taken) { return 1e3 * *Taken.Joules / Taken.Ms; }

} // namespace

bool usesEnergy(const Plan &P) {
  const auto Uses = [&](const ExprText &Text) {
    return !Text.empty() &&
           std::ranges::any_of(
               Expr::parse(Text).names(), [&](const std::string &Name) {
                 return isMeasuredName(Name) && Name != "time_ms" &&
                        !std::ranges::count(P.Sizes, Name) &&
                        !std::ranges::count(P.Parameters, Name,
                                            &Parameter::Name);
               });
  };
  return Uses(P.Objective) ||
         std::ranges::any_of(P.Metrics, Uses, &Metric::Formula);
}

Plan withObjective(Plan P, const std::string &Text, bool Maximize) {
  const DeviceInfo Any;
  Bindings Known = merged(defaultConfig(P), deviceBindings(&Any));
  for (const std::string &Size : P.Sizes)
    Known.emplace(Size, std::int64_t(1));
  for (const std::string_view Name : MeasuredNames)
    Known.emplace(Name, 1.0);
  std::map<std::string, Expr> Metrics;
  std::vector<std::string> Names;
  for (const Metric &M : P.Metrics)
    Metrics.emplace(Names.emplace_back(M.Name), Expr::parse(M.Formula));
  for (const auto &[Name, V] : Known)
    Names.push_back(Name);
  try {
    const Expr Goal = Expr::parse(Text).substitute(Metrics);
    for (const std::string &Name : Goal.names())
      if (!Known.contains(Name))
        fail("'{}' has no tunable, size or metric '{}'{}", P.Name, Name,
             didYouMean(Name, Names));
    if (const auto Named = Known.find(Goal.str());
        Named != Known.end() &&
        std::holds_alternative<std::string>(Named->second))
      fail("it is a type, and an objective is a number");
    const Formula Typed(Expr::apply(Op::Negate, {Goal}), Known, {});
    P.Objective = Goal.str() == "time_ms" && !Maximize ? "" : Goal.str();
  } catch (const Error &Failure) {
    fail<UsageError>("--{} '{}': {}", Maximize ? "maximize" : "minimize", Text,
                     Failure.what());
  }
  P.Maximize = Maximize;
  return P;
}

Bindings Objective::names(const Config &Values, const Reading &Taken) const {
  Bindings Names = merged(Values, Constants);
  Names.emplace("time_ms", Taken.Ms);
  if (Taken.Joules) {
    Names.emplace("energy_j", *Taken.Joules);
    Names.emplace("power_w", wattsOf(Taken));
  }
  return Names;
}

double Objective::value(const Config &Values, const Reading &Taken) const {
  return isTime() ? Taken.Ms
                  : toReal(evaluate(Kernels.Objective, names(Values, Taken)));
}

double Objective::work(ExprText Launch::*Kind, const Config &Values) const {
  const Bindings Names = merged(Values, Constants);
  double Total = 0;
  for (const Launch &L : Kernels.Launches)
    Total += (L.*Kind).empty() ? NAN : valueOf(L.*Kind, Names).value_or(NAN);
  return std::isnan(Total) ? 0 : Total;
}

double Objective::cost(const Config &Values, const Reading &Taken) const {
  const double Amount = value(Values, Taken);
  if (!std::isfinite(Amount))
    return Failed;
  return Kernels.Maximize ? -Amount : Amount;
}

std::vector<Figure> Objective::figures(const Config &Values,
                                       const Reading &Taken) const {
  const Bindings Names = names(Values, Taken);
  std::vector<Figure> All;
  if (Taken.Joules)
    All = {{"energy_j", "energy (J)", Taken.Joules},
           {"power_w", "power (W)", wattsOf(Taken)}};
  if (const double Flops = work(&Launch::Flops, Values); Flops > 0)
    All.push_back({"gflop_per_s", "GFLOP/s", Flops / Taken.Ms * 1e-6});
  if (const double Bytes = work(&Launch::Bytes, Values); Bytes > 0)
    All.push_back({"gbyte_per_s", "GB/s", Bytes / Taken.Ms * 1e-6});
  for (const Metric &M : Kernels.Metrics)
    All.push_back({M.Name, M.Name, valueOf(M.Formula, Names)});
  return All;
}

} // namespace pragmatune
