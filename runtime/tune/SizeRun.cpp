// The search of a SizeRun. Its finals are in SizeRunFinals.cpp.

#include "runtime/tune/SizeRun.h"

#include "runtime/measure/Shape.h"
#include "runtime/plan/Variant.h"
#include "runtime/recording/Recording.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Text.h"
#include "runtime/tune/Format.h"
#include "runtime/tune/Guidance.h"
#include "runtime/tune/Progress.h"

#include <algorithm>
#include <fmt/format.h>

namespace pragmatune {
namespace {

/// Each part makes measurements differ.
std::string methodOf(const Task &T, const Problem &Size,
                     const TuneOptions &Options) {
  const auto Captured = T.Captures.find(Size);
  return (Options.Cache == "cold" ? "cold" : "warm") +
         std::string(usesEnergy(*T.Kernels) ? " energy" : "") +
         (Captured == T.Captures.end() ? ""
                                       : " capture:" + Captured->second.Digest);
}

Assignment assignmentOf(const Task &T, const Problem &Size,
                        const TuneOptions &Options) {
  Assignment Work = T.assignment(Size, Options.Run);
  Work.Options.ColdCache = Options.Cache == "cold";
  Work.Precise = Options.Precise;
  Work.MeasuresEnergy = usesEnergy(*T.Kernels);
  return Work;
}

class DeviceEvaluator : public Evaluator {
public:
  std::size_t capacity() const override {
    return Workers->capacity(Adaptive, Enough);
  }
  void submit(const Config &Values) override { Workers->submit(Values); }
  double seconds() const override { return Clock.seconds(); }

  std::optional<Trial> wait() override {
    while (!Limit || seconds() < *Limit) {
      Bar->tick();
      if (std::optional<Pipeline::Done> Done = Workers->poll()) {
        Station = Done->Station;
        return Judge(std::move(Done->Values), std::move(Done->Result));
      }
    }
    return std::nullopt;
  }

  Team *Workers = nullptr;
  Progress *Bar = nullptr;
  bool Adaptive = false;
  std::size_t Enough = SIZE_MAX;
  /// That of the latest result.
  std::size_t Station = 0;
  std::optional<double> Limit;
  std::function<Trial(Config, Measurement)> Judge;
  Stopwatch Clock;
};

std::optional<std::size_t> expectedTotal(const SpaceSize &Size,
                                         const SearchLimits &Limits,
                                         bool DefaultOutside) {
  constexpr long double Endless = 1e9;
  const long double Total = std::min<long double>(
      Size.Count + DefaultOutside, Limits.Budget.value_or(Endless));
  // Under a time limit alone, a large space is no measure of progress.
  if (Total >= Endless ||
      (Limits.Seconds && !Limits.Budget && Total > DefaultBudget))
    return std::nullopt;
  return static_cast<std::size_t>(Total);
}

} // namespace

SizeRun::SizeRun(const Task &T, std::size_t SizeIndex,
                 const TuneOptions &Options, Store &Measured, Team &Workers)
    : Job(T), SizeIndex(SizeIndex), Domain(T.Domains[SizeIndex]),
      Options(Options), Measured(Measured), Workers(Workers),
      Defaults(defaultConfig(*T.Kernels)),
      Goal(*T.Kernels,
           merged(T.Problems[SizeIndex], deviceBindings(&T.Target))),
      Place{SizeIndex, assignmentOf(T, T.Problems[SizeIndex], Options),
            Options.Run.Timeout},
      Book(Measured, T.study(T.Problems[SizeIndex], Options.Run.Compiler,
                             methodOf(T, T.Problems[SizeIndex], Options))) {}

bool SizeRun::inSpace(const Config &Values) const {
  const std::optional<Point> P = Domain.point(Values);
  return Values.size() == Defaults.size() && P && Domain.contains(*P);
}

bool SizeRun::races() const {
  return Goal.isTime() && !Options.Precise && !usesEnergy(*Job.Kernels);
}

bool SizeRun::isUsable(const StoredResult &Row) const {
  const Measurement &M = Row.Result;
  if (Row.Values == Defaults && M.Outcome == Status::Wrong &&
      !Job.hasReference())
    fail("the default configuration ({}) disagreed with an earlier default: "
         "{}\nits output would become the right answer; give a reference(...), "
         "or accept that with --fresh",
         describe(Job.Kernels->Parameters, Defaults), M.Message);
  if (Row.Values == Defaults ? !M.ok() : !inSpace(Row.Values))
    return false;
  if (M.Outcome == Status::Timeout)
    return Options.Run.Timeout.value_or(0) <= M.TimeoutSeconds;
  return !M.Rough || races();
}

/// What decides which configurations the search tries.
std::string SizeRun::request() const {
  std::string Text =
      fmt::format("{} {} {} {} {} {} {}", Options.Strategy,
                  Options.Run.Budget.value_or(0), Options.TimeLimit.value_or(0),
                  Options.Run.Seed, Options.Run.Timeout.value_or(0),
                  Options.Precise, fmt::join(Options.Priors, " "));
  Text += fmt::format("\n{} {}", Job.Kernels->Maximize, Job.Kernels->Objective);
  return digest(Text + spaceText(Domain));
}

Trial SizeRun::judge(Config Values, Measurement Result) const {
  const double Cost =
      Result.ok() ? Goal.cost(Values, Result.reading()) : Failed;
  Result.Flops = Goal.work(&Launch::Flops, Values);
  Result.Bytes = Goal.work(&Launch::Bytes, Values);
  return {std::move(Values), std::move(Result),
          Cost < Failed ? std::optional(Cost) : std::nullopt};
}

void SizeRun::failDefault(const Measurement &Result) const {
  fail("the default configuration of '{}' ({}) fails, so there is no baseline: "
       "{}: {}",
       Job.Kernels->Name, describe(Job.Kernels->Parameters, Defaults),
       toString(Result.Outcome), Result.Message);
}

void SizeRun::record(const Trial &New, std::size_t Station) {
  Book.record(New);
  MeasuredBy.emplace(New.Values, Station);
}

void SizeRun::enter(bool ToSearch) {
  const Stopwatch Clock;
  Place.ToSearch = ToSearch;
  if (const Measurement Made = Workers.enter(Place); !Made.ok())
    failDefault(Made);
  Spent.Answer += Clock.seconds();
  if (const Trial *Default = Book.find(Defaults))
    Workers.expect(Default->Result.reading());
}

void SizeRun::measureDefault() {
  const Measurement Result =
      Workers.runAlone(Defaults, Request::Timer::Estimate);
  if (!Result.ok())
    failDefault(Result);
  record(judge(Defaults, Result), Workers.lead());
  Workers.expect(Result.reading());
  Spent.Compile += Result.CompileSeconds;
  Spent.Verify += Result.VerifySeconds;
  Spent.Run += Result.RunSeconds;
}

void SizeRun::search(std::optional<double> Seconds,
                     const std::vector<TunedResult> &Tuned,
                     const std::string &Label) {
  const Stopwatch Clock;
  SearchLimits Limits =
      withDefaults({.Budget = Options.Run.Budget, .Seconds = Seconds},
                   Options.Strategy, Domain);
  if (!Options.Fresh)
    Book.reuse(std::bind_front(&SizeRun::isUsable, this), Goal, Defaults,
               Limits.Budget);
  if (Book.find(Defaults) && Measured.isFinished(Book.key().Id, request())) {
    Stop = "an earlier run finished this search";
    return;
  }
  const Space Full = spaceOf(*Job.Kernels, {Book.key().Size}, &Job.Target);
  const SpaceSize Size = Domain.size(),
                  FullSize = Job.Pinned.empty() ? Size : Full.size();
  Book.describeSpace(*Job.Kernels, Full, FullSize);
  const StopReason Reason = explore(Limits, Size, Tuned, Label);
  Book.describeSpace(*Job.Kernels, Full, FullSize);
  Limits.Seconds = Options.TimeLimit;
  Stop = describe(Reason, Limits);
  Measured.markFinished(Book.key().Id, request());
  Spent.Search = Clock.seconds() - Spent.Answer;
}

StopReason SizeRun::explore(const SearchLimits &Limits, const SpaceSize &Size,
                            const std::vector<TunedResult> &Tuned,
                            const std::string &Label) {
  DeviceEvaluator Judge;
  SearchContext Context = launchContext(Job, SizeIndex);
  Context.Seed = static_cast<std::uint64_t>(Options.Run.Seed);
  Context.Budget = Limits.Budget;
  Context.TimeLimited = Limits.Seconds.has_value();
  Context.Priors = readPriors(Options.Priors, Domain);
  const bool Guided = usesPriors(Options.Strategy, Context);
  if (Guided)
    std::ranges::move(gatherPriors(Book.key(), Domain, Measured, Tuned),
                      std::back_inserter(Context.Priors));

  fmt::print(stderr, "Tuning {}: {} configurations, {} search{}\n",
             Job.title(Book.key().Size), formatCount(Size), Options.Strategy,
             Book.trials().empty()
                 ? ""
                 : fmt::format(", {} from the store", Book.trials().size()));
  for (std::size_t I = 0; Guided && I < Context.Priors.size(); ++I)
    fmt::print(stderr, "  guided by {}\n", Context.Priors[I].Origin);

  Progress Bar(Book.trials().size(),
               expectedTotal(Size, Limits, !inSpace(Defaults)), Limits.Seconds,
               Label);

  enter(true);
  if (!Book.find(Defaults)) {
    measureDefault();
    Bar.count(true);
  }
  double BestCost = Failed;
  const auto Consider = [&](const Trial &T) {
    if (T.Cost.value_or(Failed) >= BestCost || !Job.honoursPins(T.Values))
      return;
    BestCost = T.Cost.value_or(Failed);
    const double TimeMs = T.Result.TimeMs.Median;
    if (races())
      Workers.race(TimeMs);
    Bar.improve(Goal.isTime()
                    ? formatTime(TimeMs)
                    : formatFigure(Goal.value(T.Values, T.Result.reading())),
                describe(Job.Kernels->Parameters, T.Values));
  };
  for (const Trial *T : Book.ranking())
    Consider(*T);

  Judge.Workers = &Workers;
  Judge.Bar = &Bar;
  const bool Learns =
      Options.Strategy != "exhaustive" && Options.Strategy != "random";
  Judge.Adaptive = Options.Strategy == "auto"
                       ? Guided
                       : Limits.Seconds.has_value() || Learns;
  if (Learns && Limits.Budget && *Limits.Budget < Size.Count)
    Judge.Enough = mostOutstanding(*Limits.Budget);
  Judge.Limit = Limits.Seconds;
  Judge.Judge = std::bind_front(&SizeRun::judge, this);
  const SearchRequest Search{.Limits = Limits,
                             .Known = Book.trials(),
                             .OnResult = [&](const Trial &T) {
                               record(T, Judge.Station);
                               Bar.count(T.Result.ok());
                               Consider(T);
                               Spent.Compile += T.Result.CompileSeconds;
                               Spent.Verify += T.Result.VerifySeconds;
                               Spent.Run += T.Result.RunSeconds;
                             }};
  try {
    const StopReason Reason = runSearch(
        Domain, *makeStrategy(Options.Strategy, Context), Judge, Search);
    Workers.abandon();
    return Reason == StopReason::Interrupted ? StopReason::TimeLimit : Reason;
  } catch (const Error &) {
    Book.retractFailures();
    throw;
  }
}

std::vector<Config> SizeRun::leaders(std::size_t Count) const {
  std::vector<Config> Best;
  for (const Trial *T : Book.ranking())
    if (Best.size() < Count && inSpace(T->Values))
      Best.push_back(T->Values);
  return Best;
}

} // namespace pragmatune
