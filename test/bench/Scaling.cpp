// A simulation of one search on many devices. The tuning loop and the
// strategies are real, and their time goes on a simulated clock with the
// recorded times of compiling and running.
//
//   scaling-bench RECORDING...

#include "runtime/recording/Recording.h"
#include "runtime/search/Strategy.h"
#include "runtime/support/Stopwatch.h"
#include "runtime/tune/BudgetedSearch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

using namespace pragmatune;

namespace {

/// Seconds of rank 0 for carrying and storing a result: more than
/// rank-rate-bench finds.
constexpr double ResultSeconds = 5e-4;
constexpr int Seeds = 20;

/// Each device has one worker that compiles and one that runs, and gets work as
/// a MultiDeviceExecutor's does.
class Cluster {
public:
  Cluster(const Recording &Data, const Space &Domain, std::size_t Size,
          std::size_t Enough)
      : Data(Data), Domain(Domain), Devices(Size), Enough(Enough) {
    for (const Point &P : Data.Points)
      Rows.emplace(P, Rows.size());
    Thinking.lap();
  }

  std::size_t capacity() const {
    const std::size_t Each = Devices.size() > 1 && Enough < SIZE_MAX ? 2 : 3;
    return std::min(Each * Devices.size(),
                    std::max({Enough, Each, 2 * Devices.size()}));
  }
  double seconds() const { return Now; }

  void submit(const Config &Values) {
    Now += Thinking.lap();
    const Measurement &M = Data.Results[Rows.at(*Domain.point(Values))];
    Device &D = *std::ranges::min_element(Devices, {}, &Device::Given);
    ++D.Given;
    D.Compiled = std::max(D.Compiled, Now) + M.CompileSeconds;
    D.Ran = std::max(D.Ran, D.Compiled) + M.VerifySeconds + M.RunSeconds;
    Due.emplace(D.Ran,
                std::pair(&D, Trial{Values, M,
                                    M.ok() ? std::optional(M.TimeMs.Median)
                                           : std::nullopt}));
    Thinking.lap();
  }

  Trial wait() {
    auto Next = Due.extract(Due.begin());
    Now = std::max(Now + Thinking.lap(), Next.key()) + ResultSeconds;
    --Next.mapped().first->Given;
    return std::move(Next.mapped().second);
  }

private:
  struct Device {
    std::size_t Given = 0;
    double Compiled = 0, Ran = 0;
  };
  const Recording &Data;
  const Space &Domain;
  std::unordered_map<Point, std::size_t, PointHash> Rows;
  std::vector<Device> Devices;
  std::size_t Enough;
  std::multimap<double, std::pair<Device *, Trial>> Due;
  double Now = 0;
  Stopwatch Thinking;
};

/// When the regret changed, and by how much. It starts at 1.
using Steps = std::multimap<double, double>;

/// Gives the simulated seconds.
double simulate(const Recording &Data, const std::string &Name,
                std::size_t Devices, std::optional<std::size_t> Budget,
                int Seed, Steps &Changes) {
  const Space Domain = Space::ofPoints(Data.Parameters, Data.Points);
  const auto Chooser =
      makeStrategy(Name, {.Domain = Domain,
                          .Seed = static_cast<std::uint64_t>(Seed),
                          .Budget = Budget});
  const double Optimum = *Data.optimumMs();
  double Regret = 1;
  Cluster Simulated(Data, Domain, Devices,
                    Budget ? mostOutstanding(*Budget) : SIZE_MAX);
  BudgetedSearch Search(Domain, *Chooser, {Budget},
                        [&] { return Simulated.seconds(); });
  while (Search.fill(Simulated.capacity(),
                     std::bind_front(&Cluster::submit, &Simulated))) {
    const Trial Done = Simulated.wait();
    if (const double New = Done.Cost ? 1 - Optimum / *Done.Cost : 1;
        New < Regret)
      Changes.emplace(Simulated.seconds(), New - std::exchange(Regret, New));
    Search.tell(Done);
  }
  return Simulated.seconds();
}

/// Mean regret over time, with one device and with eight.
struct Race {
  Steps One, Eight;

  /// Time counts in Unit, and Other is one of Count that are averaged.
  void add(const Race &Other, double Unit, double Count) {
    for (const auto Side : {&Race::One, &Race::Eight})
      for (const auto &[Seconds, Change] : Other.*Side)
        (this->*Side).emplace(Seconds / Unit, Change / Count);
  }

  /// How much sooner eight devices reach the regret that one has at Time.
  std::string sooner(double Time) const {
    double Wanted = 1, Regret = 1, ReachedAt = 0;
    for (const auto &[At, Change] : One)
      if (At <= Time) {
        Wanted += Change;
        ReachedAt = At;
      }
    for (const auto &[At, Change] : Eight) {
      Regret += Change;
      if (Regret <= Wanted + 1e-9)
        return fmt::format("{:.1f}x", ReachedAt / At);
    }
    return "not reached";
  }
};

/// Time counts in runs of one device with the default budget. Eight may spend
/// twice that budget.
Race raceOn(const Recording &Data) {
  Race Sum, Mean;
  double Seconds = 0;
  for (int Seed = 0; Seed < Seeds; ++Seed) {
    Seconds += simulate(Data, "auto", 1, DefaultBudget, Seed, Sum.One);
    simulate(Data, "auto", 8, 2 * DefaultBudget, Seed, Sum.Eight);
  }
  Mean.add(Sum, Seconds / Seeds, Seeds);
  return Mean;
}

} // namespace

int main(int Argc, char **Argv) {
  fmt::print("Simulated. The efficiency of an exhaustive run by devices, and "
             "how much sooner `auto` is with 8.\n\n"
             "| Space | 1 | 2 | 4 | 8 | 16 | 32 | 64 | 128 | 256 | `auto` "
             "|\n|---|---|---|---|---|---|---|---|---|---|---|\n");
  Race All;
  for (int I = 1; I < Argc; ++I) {
    const Recording Data = readRecordings(Argv[I]).at(0);
    Steps Unused;
    const double Alone = simulate(Data, "exhaustive", 1, {}, 0, Unused);
    fmt::print("| {} |", std::filesystem::path(Argv[I]).stem().stem().string());
    for (std::size_t Devices = 1; Devices <= 256; Devices *= 2)
      fmt::print(" {:.0f}% |",
                 100 * Alone / Devices /
                     simulate(Data, "exhaustive", Devices, {}, 0, Unused));
    const Race Own = raceOn(Data);
    All.add(Own, 1, Argc - 1);
    fmt::print(" {} |\n", Own.sooner(HUGE_VAL));
    std::fflush(stdout);
  }
  fmt::print("\nThe mean regret over all spaces: {} after a quarter of one "
             "device's run, {} after half, and {} at its end.\n",
             All.sooner(0.25), All.sooner(0.5), All.sooner(HUGE_VAL));
}
