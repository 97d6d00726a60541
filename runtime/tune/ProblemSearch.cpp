#include "runtime/tune/ProblemSearch.h"

#include "runtime/measure/Shape.h"
#include "runtime/plan/Variant.h"
#include "runtime/recording/Recording.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/StatusLine.h"
#include "runtime/support/Text.h"
#include "runtime/tune/Format.h"
#include "runtime/tune/Guidance.h"
#include "runtime/tune/Progress.h"

#include <algorithm>
#include <fmt/format.h>

namespace pragmatune {
namespace {

/// Names the way of measuring. Results are reused only under the same name.
std::string methodOf(const Task &T, const Problem &Size,
                     const TuneOptions &Options) {
  const auto Captured = T.Captures.find(Size);
  return (Options.Cache == "cold" ? "cold" : "warm") +
         std::string(usesEnergy(*T.Kernels) ? " energy" : "") +
         (Captured == T.Captures.end() ? ""
                                       : " capture:" + Captured->second.Digest);
}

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

ProblemSearch::ProblemSearch(const Task &Job, std::size_t SizeIndex,
                             const TuneOptions &Options, Store &Results,
                             Executor &Exec, const std::string &Method)
    : Job(Job), SizeIndex(SizeIndex), Domain(Job.Domains[SizeIndex]),
      Full(Job.Pinned.empty()
               ? Domain
               : spaceOf(*Job.Kernels, {Job.Problems[SizeIndex]}, &Job.Target)),
      Options(Options), Results(Results), Exec(Exec),
      Defaults(defaultConfig(*Job.Kernels)),
      Goal(*Job.Kernels,
           merged(Job.Problems[SizeIndex], deviceBindings(&Job.Target))),
      History(Results,
              Job.study(Job.Problems[SizeIndex], Options.Run.Compiler,
                        !Method.empty() ? Method
                                        : methodOf(Job, Job.Problems[SizeIndex],
                                                   Options))) {}

KnownTimes ProblemSearch::knownTimes() const {
  const Trial *Default = History.find(Defaults);
  return Default ? KnownTimes{Default->Result.TimeMs.Median,
                              Default->Result.EnergyJ}
                 : KnownTimes();
}

ProblemSetup ProblemSearch::setup(Purpose Use, const Problem &Size) const {
  Assignment Work = Job.assignment(Size, Options.Run);
  Work.Options.ColdCache = Options.Cache == "cold";
  Work.Precise = Options.Precise;
  Work.RecallsAnswer = !Options.Fresh;
  Work.MeasuresEnergy = usesEnergy(*Job.Kernels);
  return {.Work = std::move(Work),
          .Timeout = Options.Run.Timeout,
          .Use = Use,
          .Times = knownTimes()};
}

bool ProblemSearch::inSpace(const Config &Values) const {
  return Domain.contains(Values);
}

bool ProblemSearch::inFullSpace(const Config &Values) const {
  return Full.contains(Values);
}

TunedResult ProblemSearch::emptyResult() const {
  TunedResult R = pragmatune::emptyResult(*Job.Kernels, Job.Target, size());
  if (const auto Found = Job.Captures.find(size()); Found != Job.Captures.end())
    R.Kernel += Found->second.Aliases;
  return R;
}

bool ProblemSearch::stopsTimingEarly() const {
  return Goal.isTime() && !Options.Precise && !usesEnergy(*Job.Kernels);
}

bool ProblemSearch::isReusable(const StoredResult &Row) const {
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
  return !M.Rough || stopsTimingEarly();
}

/// Returns a digest of all that decides which configurations the search tries.
std::string ProblemSearch::requestDigest() const {
  std::string Text =
      fmt::format("{} {} {} {} {} {} {}", Options.Strategy,
                  Options.Run.Budget.value_or(0), Options.TimeLimit.value_or(0),
                  Options.Run.Seed, Options.Run.Timeout.value_or(0),
                  Options.Precise, fmt::join(Options.Priors, " "));
  Text += fmt::format("\n{} {}", Job.Kernels->Maximize, Job.Kernels->Objective);
  return digest(Text + spaceText(Domain));
}

Trial ProblemSearch::toTrial(Completion Done) const {
  Config &Values = Done.Values;
  Measurement &Result = Done.Result;
  const double Cost =
      Result.ok() ? Goal.cost(Values, Result.reading()) : Failed;
  Result.Flops = Goal.work(&Launch::Flops, Values);
  Result.Bytes = Goal.work(&Launch::Bytes, Values);
  return {std::move(Values), std::move(Result),
          Cost < Failed ? std::optional(Cost) : std::nullopt};
}

void ProblemSearch::failDefault(const Measurement &Result) const {
  fail("the default configuration of '{}' ({}) fails, so there is no baseline: "
       "{}: {}",
       Job.Kernels->Name, describe(Job.Kernels->Parameters, Defaults),
       toString(Result.Outcome), Result.Message);
}

void ProblemSearch::record(const Trial &New, std::size_t Device) {
  History.record(New, Device);
  Spent.Compile += New.Result.CompileSeconds;
  Spent.Verify += New.Result.VerifySeconds;
  Spent.Run += New.Result.RunSeconds;
}

void ProblemSearch::measureDefault() {
  const Completion Done = Exec.runAlone(Defaults, Request::Timer::Estimate);
  if (!Done.Result.ok())
    failDefault(Done.Result);
  record(toTrial(Done), Done.Device);
}

void ProblemSearch::resume(std::optional<std::size_t> Budget) {
  History.reuse(std::bind_front(&ProblemSearch::isReusable, this), Goal,
                Defaults, Budget);
}

void ProblemSearch::run(std::optional<double> Seconds,
                        const std::vector<TunedResult> &Tuned,
                        const std::string &Label) {
  const Stopwatch Clock;
  SearchLimits Limits =
      withDefaults({.Budget = Options.Run.Budget, .Seconds = Seconds},
                   Options.Strategy, Domain);
  if (!Options.Fresh)
    resume(Limits.Budget);
  if (History.find(Defaults) &&
      Results.isFinished(History.key().Id, requestDigest())) {
    Stop = "an earlier run finished this search";
    return;
  }
  const SpaceSize Size = Domain.size(),
                  FullSize = Job.Pinned.empty() ? Size : Full.size();
  History.describeSpace(*Job.Kernels, Full, FullSize);
  const StopReason Reason = exploreWithProgress(Limits, Size, Tuned, Label);
  History.describeSpace(*Job.Kernels, Full, FullSize);
  Limits.Seconds = Options.TimeLimit;
  Stop = describe(Reason, Limits);
  Results.markFinished(History.key().Id, requestDigest());
  Spent.Search = Clock.seconds() - Spent.Answer;
}

SearchContext
ProblemSearch::strategyContext(const SearchLimits &Limits,
                               const std::vector<TunedResult> &Tuned) const {
  SearchContext Context = launchContext(Job, SizeIndex);
  Context.Seed = static_cast<std::uint64_t>(Options.Run.Seed);
  Context.Budget = Limits.Budget;
  Context.TimeLimited = Limits.Seconds.has_value();
  Context.Priors = readPriors(Options.Priors, Domain);
  if (usesPriors(Options.Strategy, Context))
    std::ranges::move(gatherPriors(History.key(), Domain, Results, Tuned),
                      std::back_inserter(Context.Priors));
  else
    Context.Priors.clear();
  return Context;
}

StopReason ProblemSearch::exploreWithProgress(
    const SearchLimits &Limits, const SpaceSize &Size,
    const std::vector<TunedResult> &Tuned, const std::string &Label) {
  const SearchContext Context = strategyContext(Limits, Tuned);
  fmt::print(stderr, "Tuning {}: {} configuration{}, {} search{}\n",
             Job.title(size()), formatCount(Size), Size.Count == 1 ? "" : "s",
             Options.Strategy,
             History.trials().empty()
                 ? ""
                 : fmt::format(", {} from the store", History.trials().size()));
  for (const Prior &Guide : Context.Priors)
    fmt::print(stderr, "  guided by {}\n", Guide.Origin);

  const std::unique_ptr<Strategy> Chooser =
      makeStrategy(Options.Strategy, Context);
  ProblemSetup Setup = setup(Purpose::Search);
  // Short queues also lose less work at a time limit.
  Setup.Adaptive = Chooser->adapts() || Limits.Seconds;
  if (Chooser->adapts() && Limits.Budget && *Limits.Budget < Size.Count)
    Setup.MostOutstanding = mostOutstanding(*Limits.Budget);
  const Stopwatch SelectClock;
  std::optional<WaitDisplay> Wait(std::in_place,
                                  "making the inputs and the right answer");
  if (const Measurement Outcome = Exec.select(Setup); !Outcome.ok())
    failDefault(Outcome);
  Spent.Answer += SelectClock.seconds();

  const Stopwatch Clock;
  Progress Bar(History.trials().size(),
               expectedTotal(Size, Limits, !inSpace(Defaults)), Limits.Seconds,
               Label);
  if (!History.find(Defaults)) {
    Wait->describe("measuring the default");
    measureDefault();
    Bar.count(true);
  }
  Wait.reset();

  BudgetedSearch Search(Domain, *Chooser, Limits,
                        [&] { return Clock.seconds(); });
  const auto ShowBest = [&](const Trial &T) {
    Bar.improve(Goal.isTime()
                    ? formatTime(T.Result.TimeMs.Median)
                    : formatFigure(Goal.value(T.Values, T.Result.reading())),
                describe(Job.Kernels->Parameters, T.Values));
  };
  return explore(Search,
                 {.KeepGoing =
                      [&] {
                        Bar.tick();
                        return true;
                      },
                  .OnResult = [&](const Trial &T) { Bar.count(T.Result.ok()); },
                  .OnNewBest = ShowBest});
}

StopReason ProblemSearch::explore(BudgetedSearch &Search,
                                  const SearchObserver &Observer) try {
  double BestCost = Failed;
  KnownTimes Times = knownTimes();
  const auto NoteIfBest = [&](const Trial &T) {
    if (T.Cost.value_or(Failed) >= BestCost || !inSpace(T.Values))
      return;
    BestCost = *T.Cost;
    if (stopsTimingEarly())
      Times.BestMs = T.Result.TimeMs.Median;
    Exec.setTimes(Times);
    Observer.OnNewBest(T);
  };
  Exec.setTimes(Times);
  for (const Trial *T : History.ranking())
    NoteIfBest(*T);

  Search.resume(History.trials());
  bool Interrupted = false;
  while (Search.fill(Exec.capacity(),
                     [&](const Config &Values) { Exec.submit(Values); })) {
    Interrupted = !Observer.KeepGoing();
    if (Interrupted)
      break;
    if (const std::optional<Completion> Done = Exec.poll()) {
      Trial New = toTrial(*Done);
      New.Result.SearchSeconds = Search.takeStrategySeconds();
      record(New, Done->Device);
      Observer.OnResult(New);
      NoteIfBest(New);
      Search.tell(New);
    }
  }
  Exec.cancel();
  return Interrupted ? StopReason::Interrupted : Search.stopReason();
} catch (const Error &) {
  History.retractFailures();
  throw;
}

std::vector<Config> ProblemSearch::leaders(
    std::size_t Count,
    const std::function<bool(const Config &)> &Accepts) const {
  std::vector<Config> Best;
  for (const Trial *T : History.ranking())
    if (Best.size() < Count && inSpace(T->Values) &&
        (!Accepts || Accepts(T->Values)))
      Best.push_back(T->Values);
  return Best;
}

} // namespace pragmatune
