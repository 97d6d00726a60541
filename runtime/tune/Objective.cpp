#include "runtime/tune/Objective.h"

#include "runtime/measure/Shape.h"
#include "runtime/plan/Formula.h"
#include "runtime/search/Outcome.h"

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

/// Billions a second, where every launch states its work.
std::optional<double> rate(const Plan &P, ExprText Launch::*Work,
                           const Bindings &Names, double TimeMs) {
  double Total = 0;
  for (const Launch &L : P.Launches)
    Total += (L.*Work).empty() ? NAN : valueOf(L.*Work, Names).value_or(NAN);
  return std::isnan(Total) ? std::nullopt
                           : std::optional(Total / TimeMs * 1e-6);
}

} // namespace

Bindings Objective::names(const Config &Values, double TimeMs) const {
  Bindings Names = merged(Values, Constants);
  Names.emplace("time_ms", TimeMs);
  return Names;
}

double Objective::value(const Config &Values, double TimeMs) const {
  return isTime() ? TimeMs
                  : toReal(evaluate(Kernels.Objective, names(Values, TimeMs)));
}

double Objective::cost(const Config &Values, double TimeMs) const {
  const double Amount = value(Values, TimeMs);
  if (!std::isfinite(Amount))
    return Failed;
  return Kernels.Maximize ? -Amount : Amount;
}

std::vector<Figure> Objective::figures(const Config &Values,
                                       double TimeMs) const {
  const Bindings Names = names(Values, TimeMs);
  std::vector<Figure> All;
  if (const auto Rate = rate(Kernels, &Launch::Flops, Names, TimeMs))
    All.push_back({"gflop_per_s", "GFLOP/s", Rate});
  if (const auto Rate = rate(Kernels, &Launch::Bytes, Names, TimeMs))
    All.push_back({"gbyte_per_s", "GB/s", Rate});
  for (const Metric &M : Kernels.Metrics)
    All.push_back({M.Name, M.Name, valueOf(M.Formula, Names)});
  return All;
}

} // namespace pragmatune
