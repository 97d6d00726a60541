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

double Objective::work(ExprText Launch::*Kind, const Config &Values) const {
  const Bindings Names = merged(Values, Constants);
  double Total = 0;
  for (const Launch &L : Kernels.Launches)
    Total += (L.*Kind).empty() ? NAN : valueOf(L.*Kind, Names).value_or(NAN);
  return std::isnan(Total) ? 0 : Total;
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
  if (const double Flops = work(&Launch::Flops, Values); Flops > 0)
    All.push_back({"gflop_per_s", "GFLOP/s", Flops / TimeMs * 1e-6});
  if (const double Bytes = work(&Launch::Bytes, Values); Bytes > 0)
    All.push_back({"gbyte_per_s", "GB/s", Bytes / TimeMs * 1e-6});
  for (const Metric &M : Kernels.Metrics)
    All.push_back({M.Name, M.Name, valueOf(M.Formula, Names)});
  return All;
}

} // namespace pragmatune
