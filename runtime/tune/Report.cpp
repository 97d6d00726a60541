#include "runtime/tune/Report.h"

#include "runtime/plan/Uses.h"
#include "runtime/plan/Variant.h"
#include "runtime/store/Portability.h"
#include "runtime/support/Text.h"
#include "runtime/tune/Format.h"

#include <algorithm>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace pragmatune {
namespace {

using Row = std::vector<std::string>;

Row headings(const TuneResult &R) {
  Row Cells{""};
  for (const Parameter &Param : R.Kernels->Parameters)
    Cells.push_back(Param.Name);
  Cells.insert(Cells.end(),
               {R.Kernels->Program.Measure.empty() ? "time (ms)" : "measure",
                "±", "speed-up"});
  for (const Figure &F : R.Default.Figures)
    Cells.push_back(F.Heading);
  if (R.Default.Score)
    Cells.emplace_back(R.Kernels->Maximize ? "maximize" : "minimize");
  return Cells;
}

Row row(const TuneResult &R, std::string Label, const RankedConfig &P) {
  Row Cells{std::move(Label)};
  for (const Parameter &Param : R.Kernels->Parameters)
    Cells.push_back(toString(P.Values.at(Param.Name)));
  const Estimate &Time = P.TimeMs;
  Cells.push_back(formatFigure(Time.Median));
  Cells.push_back(
      P.Rough || Time.Median <= 0
          ? "rough"
          : fmt::format("{:.1f}%", 50 * (Time.High - Time.Low) / Time.Median));
  Cells.push_back(fmt::format("{:.2f}x", P.SpeedUp.Median));
  for (const Figure &Wanted : R.Default.Figures) {
    const auto Own = std::ranges::find(P.Figures, Wanted.Key, &Figure::Key);
    const std::optional<double> Amount =
        Own == P.Figures.end() ? std::nullopt : Own->Amount;
    Cells.push_back(Amount ? formatFigure(*Amount) : "-");
  }
  if (P.Score)
    Cells.push_back(formatFigure(*P.Score));
  return Cells;
}

std::string table(const TuneResult &R) {
  std::vector<Row> Rows{headings(R)};
  bool HasDefault = false;
  for (const RankedConfig &P : R.Ranking) {
    const bool IsDefault = P.Values == R.Default.Values;
    HasDefault |= IsDefault;
    Rows.push_back(row(
        R, fmt::format("{}{}", Rows.size(), IsDefault ? " default" : ""), P));
  }
  if (!HasDefault)
    Rows.push_back(row(R, "default", R.Default));
  const auto Searched =
      std::ranges::find(R.Ranking, false, &RankedConfig::Final);
  return formatTable(Rows, "lr") +
         (Searched == R.Ranking.end()
              ? ""
              : fmt::format("From row {} on, the times are the search's, and "
                            "not the finals'.\n",
                            Searched - R.Ranking.begin() + 1));
}

std::string front(const TuneResult &R) {
  std::vector<Row> Rows{headings(R)};
  for (const RankedConfig &P : R.Front)
    Rows.push_back(row(R, P.Values == R.Default.Values ? "default" : "", P));
  return "The front of time against energy:\n" + formatTable(Rows, "lr");
}

std::string verdict(const TuneResult &R) {
  const RankedConfig &Best = R.Ranking[0];
  if (Best.Values == R.Default.Values)
    return R.WithinNoise
               ? "The default stays: nothing beats it by more than noise."
               : "The default stays: nothing beats it.";
  return fmt::format(
      "Best: {}, {:.2f}x the default's speed (95% interval {:.2f} to {:.2f}).",
      describe(R.Kernels->Parameters, Best.Values), Best.SpeedUp.Median,
      Best.SpeedUp.Low, Best.SpeedUp.High);
}

std::string raceRemarks(const TuneResult &R) {
  const auto Winner = R.Races.find(R.Ranking[0].Values);
  if (Winner == R.Races.end())
    return "";
  const RaceVerdict &Own = Winner->second;
  std::string Text =
      Own.Checker.empty()
          ? fmt::format("No checker could look for races: {}.\n", Own.Message)
          : fmt::format("Checked for races by {}.\n", Own.Checker);
  std::vector<Config> Faulty;
  for (const auto &[Values, Verdict] : R.Races)
    if (Verdict.isFault() && Values != R.Default.Values)
      Faulty.push_back(Values);
  if (!Faulty.empty())
    Text += fmt::format("{} failed that check, and cannot win.\n  {}: {}\n",
                        plural(Faulty.size(), "finalist"),
                        describe(R.Kernels->Parameters, Faulty[0]),
                        R.Races.at(Faulty[0]).Message);
  if (const auto Default = R.Races.find(R.Default.Values);
      Default != R.Races.end() && Default->second.isFault())
    Text += fmt::format("The default fails it: {}\n  Mend that, or give "
                        "--no-race-check if it is on purpose.\n",
                        Default->second.Message);
  return Text;
}

Json raceJson(const TuneResult &R) {
  const auto Winner = R.Races.find(R.Ranking[0].Values);
  Json Object{{"checker", nullptr}, {"failures", Json::array()}};
  if (Winner != R.Races.end() && Winner->second.Checker.empty())
    Object["reason"] = Winner->second.Message;
  else if (Winner != R.Races.end())
    Object["checker"] = Winner->second.Checker;
  for (const auto &[Values, Verdict] : R.Races)
    if (Verdict.isFault())
      Object["failures"].push_back(
          {{"config", toJson(R.Kernels->Parameters, Values)},
           {"message", Verdict.Message}});
  return Object;
}

/// Returns what the result holds for, and what kept another configuration out
/// of the table or the tuned file.
std::string remarks(const TuneResult &R) {
  const std::vector<Parameter> &Parameters = R.Kernels->Parameters;
  std::string Text;
  if (!R.Tuned.Compiler.empty())
    Text += fmt::format("The result is for {}, which built the finalists.\n",
                        R.Tuned.Compiler);
  if (isProgram(*R.Kernels) && R.Tuned.Best.Values != R.Tuned.Default.Values)
    Text += "The winner is verified on this run's input only.\n";
  else if (!R.HadOtherSize && R.Tuned.Best.Values != R.Tuned.Default.Values)
    Text +=
        fmt::format("The winner is verified at this size only, since {}.\n",
                    R.Kernels->Sizes.size() == R.Kernels->CompiledSizes.size()
                        ? "problem(...) names no size to vary"
                        : "the default passes at no smaller one");
  if (R.FailedAtOtherSizes > 0)
    Text += fmt::format("{} failed at other sizes, and cannot win.\n",
                        plural(R.FailedAtOtherSizes, "finalist"));
  if (R.BestForgone)
    Text += fmt::format("  {} has {:.2f}x the winner's speed, but gives {}\n",
                        describe(Parameters, R.BestForgone->Values),
                        R.BestForgone->Gain, describe(R.BestForgone->Why));
  Text += raceRemarks(R);
  if (R.Tuned.Best.Values != R.Ranking[0].Values)
    Text +=
        fmt::format("The tuned file keeps its winner, {}, which is better.\n",
                    describe(Parameters, R.Tuned.Best.Values));
  return Text;
}

std::string timings(const Timings &Spent) {
  const auto Line = [](std::string Stage, double Seconds) {
    return Row{std::move(Stage), fmt::format("{:.2f} s", Seconds)};
  };
  return formatTable(
      {Line("inputs and reference", Spent.Answer), Line("search", Spent.Search),
       Line("  compiling, over all workers", Spent.Compile),
       Line("  verifying, over all workers", Spent.Verify),
       Line("  timing", Spent.Run), Line("finals", Spent.Finals)},
      "lr");
}

std::vector<std::size_t> shares(const TuneResult &R) {
  std::vector<std::size_t> Counts(R.DeviceNames.size());
  for (const auto &[Device, Count] : R.CountByDevice)
    Counts.at(Device) = Count;
  return Counts;
}

Json placingJson(const TuneResult &R, const RankedConfig &P) {
  Json Object{{"config", toJson(R.Kernels->Parameters, P.Values)},
              {"time_ms", P.TimeMs.Median},
              {"interval_ms", {P.TimeMs.Low, P.TimeMs.High}},
              {"speedup", P.SpeedUp.Median}};
  if (P.Final)
    Object["speedup_interval"] = {P.SpeedUp.Low, P.SpeedUp.High};
  if (P.Rough)
    Object["rough"] = true;
  if (P.Score)
    Object["objective"] = *P.Score;
  Object["metrics"] = Json::object();
  for (const Figure &F : P.Figures)
    Object["metrics"][F.Key] = F.Amount ? Json(*F.Amount) : Json();
  addToJson(Object, P.Usage);
  return Object;
}

} // namespace

void printResult(const TuneResult &R, bool WithTimings) {
  fmt::print("{}\n{}{}\n", R.Title, table(R), verdict(R));
  if (!R.Front.empty())
    fmt::print("{}", front(R));
  fmt::print("{} measured, {} reused: {}. Stopped: {}.\n", R.Measured, R.Reused,
             formatCounts(R.Counts), R.Stop);
  if (R.DeviceNames.size() > 1)
    fmt::print("  measured by {}: {}\n",
               R.OnRanks ? "rank"
                         : fmt::format("{}", fmt::join(R.DeviceNames, ", ")),
               fmt::join(shares(R), ", "));
  for (const Failure &F : R.Examples)
    fmt::print("  {}, such as {}: {}\n", toString(F.Outcome),
               describe(R.Kernels->Parameters, F.Values), gist(F.Message));
  fmt::print("{}", remarks(R));
  if (WithTimings)
    fmt::print("Where the time went:\n{}", timings(R.Spent));
  fmt::print("\n");
  std::fflush(stdout);
}

void printPortable(const Plan &P, const std::vector<TunedResult> &Current) {
  std::set<std::string> Devices;
  for (const TunedResult &R : Current)
    Devices.insert(R.Device);
  if (Devices.size() < 2)
    return;
  if (const std::optional<PortableConfig> Best = mostPortable(Current))
    fmt::print("Portable over {} devices: {}, with a score of {:.2f}.\n",
               Devices.size(), toString(Best->Values), Best->Score);
  else
    fmt::print("No configuration of '{}' is verified on all {} devices.\n",
               P.Name, Devices.size());
  if (const auto Unsettled = unsettledDevices(Current); !Unsettled.empty())
    fmt::print("To settle that choice, tune again on {}, where finalists from "
               "elsewhere are untried.\n",
               fmt::join(Unsettled, " and "));
  fmt::print("\n");
}

void printResultsAsJson(const std::vector<TuneResult> &Results) {
  Json All = Json::array();
  for (const TuneResult &R : Results) {
    Json Top = Json::array(), Front = Json::array();
    for (const RankedConfig &P : R.Front)
      Front.push_back(placingJson(R, P));
    for (const RankedConfig &P : R.Ranking)
      Top.push_back(placingJson(R, P));
    All.push_back({{"kernel", R.Tuned.Kernel},
                   {"device", R.Tuned.Device},
                   {"architecture", R.Tuned.Architecture},
                   {"problem", toJson(R.Tuned.Size)},
                   {"best", Top[0]},
                   {"default", placingJson(R, R.Default)},
                   {"top", Top},
                   {"front", Front},
                   {"measured", R.Measured},
                   {"reused", R.Reused},
                   {"counts", toJson(R.Counts)},
                   {"tune_again_on", R.Unsettled},
                   {"seconds",
                    {{"reference", R.Spent.Answer},
                     {"search", R.Spent.Search},
                     {"compile", R.Spent.Compile},
                     {"verify", R.Spent.Verify},
                     {"time", R.Spent.Run},
                     {"finals", R.Spent.Finals}}}});
    All.back()["race_check"] = raceJson(R);
    All.back()["failed_at_other_sizes"] = R.FailedAtOtherSizes;
    if (const std::optional<ForgoneWinner> &Lost = R.BestForgone)
      All.back()["forgone"] = {
          {"config", toJson(R.Kernels->Parameters, Lost->Values)},
          {"gain", Lost->Gain},
          {"problem", toJson(Lost->Why.Size)},
          {"status", toString(Lost->Why.Outcome)},
          {"message", Lost->Why.Message},
          {"restrict", Lost->Why.Restriction}};
    if (!R.Tuned.Compiler.empty())
      All.back()["compiler"] = R.Tuned.Compiler;
    if (!R.Tuned.Vacuous.empty())
      All.back()["vacuous"] = R.Tuned.Vacuous;
    if (R.OnRanks)
      All.back()["measured_by_rank"] = shares(R);
    else if (R.DeviceNames.size() > 1)
      for (const auto &[Device, Count] : R.CountByDevice)
        All.back()["measured_by_device"][R.DeviceNames[Device]] = Count;
  }
  printJson({{"results", All}});
}

} // namespace pragmatune
