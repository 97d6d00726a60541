#include "runtime/tune/Replay.h"
#include "runtime/plan/ValueJson.h"
#include "runtime/support/Error.h"
#include "runtime/support/Text.h"
#include "tool/Inputs.h"
#include "tool/commands/Commands.h"

#include <algorithm>
#include <numeric>

namespace pragmatune {
namespace {

constexpr std::size_t DefaultSeeds = 10, MaxSeeds = 100'000;

struct Options {
  std::string Data, Block;
  Selection Filter;
  std::vector<std::string> Strategies, Priors;
  std::optional<std::size_t> Budget, Seeds, Outstanding, WarpSize;
  std::optional<double> Seconds;
  bool AsJson = false;
};

struct Contender {
  std::string Name;
  /// By seed.
  std::vector<ReplayRun> Runs;
  /// At each checkpoint, averaged over the seeds.
  std::vector<double> Regrets;

  double meanRegret() const {
    return std::reduce(Regrets.begin(), Regrets.end()) / Regrets.size();
  }
};

/// The extent that Word gives for each point.
std::function<std::int64_t(const Point &)>
blockExtent(const std::string &Word, const std::vector<Parameter> &Parameters) {
  std::vector<std::string> Names;
  for (const Parameter &Tunable : Parameters) {
    if (Tunable.Name == Word) {
      if (!std::holds_alternative<std::int64_t>(Tunable.Default))
        fail<UsageError>("--block: the values of '{}' are not integers", Word);
      return [Values = Tunable.Values, I = Names.size()](const Point &P) {
        return toInteger(Values[P[I]]);
      };
    }
    Names.push_back(Tunable.Name);
  }
  const Value Number = parseValue(Word);
  if (const auto *N = std::get_if<std::int64_t>(&Number); N && *N > 0)
    return [N = *N](const Point &) { return N; };
  fail<UsageError>("--block: the recording has no parameter '{}'{}", Word,
                   didYouMean(Word, Names));
}

SearchContext makeContext(const Options &Given, const Space &Domain) {
  SearchContext Context{.Domain = Domain,
                        .TimeLimited = Given.Seconds.has_value(),
                        .Priors = readPriors(Given.Priors, Domain)};
  Context.WarpSize = Given.WarpSize.value_or(Context.WarpSize);
  if (Given.Block.empty())
    return Context;
  std::vector<std::string> Words = split(Given.Block, ',');
  if (Words.size() > 3)
    fail<UsageError>("--block takes at most three dimensions");
  Words.resize(3, "1");
  Context.Block = [X = blockExtent(Words[0], Domain.parameters()),
                   Y = blockExtent(Words[1], Domain.parameters()),
                   Z = blockExtent(Words[2], Domain.parameters())](
                      const Point &P) { return std::array{X(P), Y(P), Z(P)}; };
  return Context;
}

std::vector<Contender> contenders(const Options &Given) {
  std::vector<Contender> All;
  for (const std::string &List : Given.Strategies)
    for (const std::string &Name : split(List, ',')) {
      checkStrategy(Name);
      All.push_back({Name});
    }
  if (All.empty())
    All.push_back({"auto"});
  return All;
}

void warnOfInputs(const Options &Given, const Recording &Data,
                  const std::vector<Contender> &All) {
  warnIfCutOff(Data, Given.Data);
  if (!Given.Priors.empty() &&
      std::ranges::none_of(
          All, [](const Contender &C) { return traitsOf(C.Name).TakesPriors; }))
    fmt::print(stderr, "warning: only the strategy 'auto' uses --prior\n");
}

Json runToJson(const Recording &Data, const Space &Domain,
               const ReplayRun &Run) {
  Json Evaluations = Json::array();
  for (const ReplayStep &Step : Run) {
    const Measurement &M = Data.Results[Step.Index];
    Evaluations.push_back(
        {{"config",
          toJson(Data.Parameters, Domain.config(Data.Points[Step.Index]))},
         {"time_ms", M.ok() ? Json(M.TimeMs.Median) : Json()},
         {"elapsed_s", Step.Seconds}});
  }
  return Evaluations;
}

void printAsJson(const Recording &Data, const Space &Domain,
                 const Checkpoints &Marks, const std::vector<Contender> &All) {
  Json Summaries = Json::array(), Runs = Json::array();
  for (const Contender &C : All) {
    Summaries.push_back(
        {{"name", C.Name}, {"regret", C.meanRegret()}, {"regrets", C.Regrets}});
    for (std::size_t Seed = 0; Seed < C.Runs.size(); ++Seed)
      Runs.push_back({{"strategy", C.Name},
                      {"seed", Seed},
                      {"evaluations", runToJson(Data, Domain, C.Runs[Seed])}});
  }
  printJson({{"kernel", Data.Kernel},
             {"device", Data.Device},
             {"configurations", Data.Points.size()},
             {"optimum_ms", *Data.optimumMs()},
             {"unit", Marks.InSeconds ? "seconds" : "evaluations"},
             {"checkpoints", Marks.At},
             {"strategies", std::move(Summaries)},
             {"runs", std::move(Runs)}});
}

void printAsText(const Recording &Data, const Checkpoints &Marks,
                 const std::vector<Contender> &All) {
  fmt::print("{}: {}, {} failed, optimum {:.4g} ms\n"
             "Regret (1 - optimum / best so far), mean of {}:\n",
             Data.title(), plural(Data.Points.size(), "configuration"),
             Data.Points.size() -
                 std::ranges::count_if(Data.Results, &Measurement::ok),
             *Data.optimumMs(), plural(All[0].Runs.size(), "seed"));
  std::vector<std::vector<std::string>> Rows = {
      {Marks.InSeconds ? "seconds" : "evaluations"}};
  for (const double Mark : Marks.At)
    Rows.push_back({fmt::format("{:.10g}", Mark)});
  Rows.insert(Rows.end(), {{"mean"}, {"tried"}});
  for (const Contender &C : All) {
    auto Row = Rows.begin();
    Row++->push_back(C.Name);
    for (const double Regret : C.Regrets)
      Row++->push_back(fmt::format("{:.4f}", Regret));
    Row++->push_back(fmt::format("{:.4f}", C.meanRegret()));
    double Tried = 0;
    for (const ReplayRun &Run : C.Runs)
      Tried += Run.size();
    Row->push_back(fmt::format("{:.0f}", Tried / C.Runs.size()));
  }
  fmt::print("{}", formatTable(Rows, "r"));
}

int replay(const Options &Given) {
  std::vector<Contender> All = contenders(Given);
  const std::size_t Seeds = Given.Seeds.value_or(DefaultSeeds);
  if (Seeds > MaxSeeds)
    fail<UsageError>("--seeds is at most {}", MaxSeeds);
  const Recording Data =
      Given.Filter.one(readRecordings(Given.Data), Given.Data);
  if (Given.Seconds && std::ranges::none_of(Data.Results, totalSeconds))
    fail("'{}' does not record how long its measurements took, which "
         "--time-limit needs",
         Given.Data);
  const Replayer Player(Data);
  SearchContext Context = makeContext(Given, Player.space());
  warnOfInputs(Given, Data, All);

  std::size_t Longest = 0;
  for (Contender &C : All) {
    const SearchLimits Limits =
        withDefaults({Given.Budget, Given.Seconds}, C.Name, Player.space());
    Context.Budget = Limits.Budget;
    Longest = std::max(Longest, Limits.Budget.value_or(Data.Points.size()));
    for (Context.Seed = 0; Context.Seed < Seeds; ++Context.Seed)
      C.Runs.push_back(Player.run(*makeStrategy(C.Name, Context), Limits,
                                  Given.Outstanding.value_or(1)));
  }
  const Checkpoints Marks =
      Given.Seconds
          ? Checkpoints::upTo(*Given.Seconds, true)
          : Checkpoints::upTo(std::min(Longest, Data.Points.size()), false);
  for (Contender &C : All)
    C.Regrets = Player.regrets(C.Runs, Marks);
  if (Given.AsJson)
    printAsJson(Data, Player.space(), Marks, All);
  else
    printAsText(Data, Marks, All);
  return 0;
}

} // namespace

Command replayCommand() {
  const auto Given = std::make_shared<Options>();
  Command C{
      .Name = "replay",
      .Summary = "Runs search strategies against recorded measurements.",
      .Example = "pragmatune replay gemm.json.gz --strategy auto,random "
                 "--budget 220 --block MDIMC,NDIMC",
      .Options =
          {{"DATA", "",
            "A Kernel Tuner cache or T4 file, gzipped or not, or a store",
            &Given->Data, true},
           {"--strategy", "NAME",
            "auto (the default), exhaustive, random, bayes, genetic, "
            "annealing, pso or local; several are compared",
            &Given->Strategies},
           {"--budget", "N",
            "Configurations to try; with no limit, it stops as tune does",
            &Given->Budget},
           {"--time-limit", "S", "Count recorded seconds, up to so many",
            &Given->Seconds},
           {"--seeds", "K", "Run with seeds 0 to K-1 (default 10)",
            &Given->Seeds},
           {"--block", "X[,Y[,Z]]",
            "The block's dimensions, each a parameter or a number",
            &Given->Block},
           {"--warp-size", "N", "Threads in a warp (default 32)",
            &Given->WarpSize},
           {.Names = "--prior",
            .ValueName = "DATA",
            .Help = "Results from elsewhere that guide auto",
            .Target = &Given->Priors,
            .Greedy = true},
           {"--outstanding", "N",
            "Proposals that wait for their results at once (default 1)",
            &Given->Outstanding},
           {"--json", "", "Print every evaluation, as JSON", &Given->AsJson}},
      .Run = [Given] { return replay(*Given); }};
  Given->Filter.addTo(C);
  return C;
}

} // namespace pragmatune
