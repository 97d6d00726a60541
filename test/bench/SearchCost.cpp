// What a proposal costs on a space of a million configurations. The times that
// the strategies are told are made up.

#include "runtime/search/Strategy.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <ctime>

using namespace pragmatune;

namespace {

constexpr std::size_t Budget = 2000;

/// Eight parameters of six values, and a restriction that leaves two thirds.
Space largeSpace() {
  std::vector<Parameter> Parameters;
  for (const char *Name : {"A", "B", "C", "D", "E", "F", "G", "H"})
    Parameters.push_back(
        {.Name = Name, .Values = {1, 2, 3, 4, 6, 8}, .Default = 1});
  return {Parameters, {{{.Condition = "A * B <= 16"}, {}}}};
}

std::optional<double> madeUpCost(const Point &P) {
  if (P[2] + P[3] > 8)
    return std::nullopt;
  double Cost = 1 + double(PointHash()(P) % 100) / 1000;
  for (std::size_t I = 0; I < P.size(); ++I)
    Cost += std::abs(P[I] + 0.3 * P[(I + 1) % P.size()] - double(I % 5)) / 10;
  return Cost;
}

double cpuMs() { return 1e3 * std::clock() / CLOCKS_PER_SEC; }

} // namespace

int main() {
  const Space Domain = largeSpace();
  fmt::print("{:.0f} configurations, and a budget of {}\n\n"
             "| Strategy | Mean CPU ms a proposal | Slowest |\n|---|---|---|\n",
             double(Domain.size().Count), Budget);
  for (const std::string &Name : strategyNames()) {
    const double Start = cpuMs();
    const auto Chooser =
        makeStrategy(Name, {.Domain = Domain, .Budget = Budget});
    double Last = Start, Slowest = 0;
    for (std::size_t I = 0; I < Budget; ++I) {
      const Point P = Chooser->ask().value();
      Chooser->tell(P, madeUpCost(P));
      const double Now = cpuMs();
      Slowest = std::max(Slowest, Now - Last);
      Last = Now;
    }
    fmt::print("| `{}` | {:.3f} | {:.1f} |\n", Name, (Last - Start) / Budget,
               Slowest);
  }
  rusage Usage{};
  getrusage(RUSAGE_SELF, &Usage);
  fmt::print("\nPeak memory: {} MB\n", Usage.ru_maxrss / 1024);
}
