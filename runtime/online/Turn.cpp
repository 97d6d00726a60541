#include "runtime/online/Turn.h"

#include "runtime/measure/Compare.h"
#include "runtime/measure/Fill.h"
#include "runtime/measure/Finals.h"
#include "runtime/measure/Sampling.h"
#include "runtime/online/Economy.h"
#include "runtime/runner/KernelCache.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Stopwatch.h"
#include "runtime/support/Text.h"
#include "runtime/tune/Guidance.h"

#include <algorithm>
#include <utility>

namespace pragmatune {
namespace {

/// Candidates before a size gives way to another that waits.
constexpr std::size_t TurnLength = 16;

/// A contest ends after so many rounds or losses, or when its first round is
/// lost by this ratio.
constexpr std::size_t MostRounds = 12, MostLosses = 3;
constexpr double ClearLoss = 1.15;

/// A worker's launch shares the device with the application's. One that takes
/// longer than that explains is not worth holding up a call for.
constexpr double HopelessFactor = 4, HopelessMs = 20;

/// Enough for one configuration to be among those of several sizes or kernels.
constexpr std::size_t Finalists = 12;

/// What makes a finished search worth starting again.
std::string requestOf(const Space &Domain) {
  return digest("online" + spaceText(Domain));
}

} // namespace

Turn::Turn(const Task &T, const CallForm &Form, Attachment &Device,
           Store &Measured, Known &Winners, Calls &App, Start Given)
    : Job(T), Form(Form), Device(Device), Measured(Measured), Winners(Winners),
      App(App), Now(std::move(Given)),
      Constants(merged(T.Problems[0], deviceBindings(&T.Target))),
      Book(Measured, T.study(T.Problems[0], "", "online" + Now.Aliases)),
      Copies(Device, *T.Kernels, Now.Default.Shape), Worker(T, App) {}

bool Turn::inSpace(const Config &Values) const {
  const std::optional<Point> P = Job.Domains[0].point(Values);
  return P && Job.Domains[0].contains(*P);
}

double Turn::pairCost() const { return 2 * (BurstMs + 2 * Now.BestMs) / 1000; }

bool Turn::pays(double Cost) {
  const std::optional<double> Left = App.left();
  return !Left || paysBack(*Left, Now.BestMs / 1000, Book.trials().size(),
                           Cost + pairCost());
}

void Turn::experiment(const std::function<void(const Call &)> &Work) {
  App.spend(pairCost(), [&] { return App.inCall(Work); });
}

bool Turn::run() {
  const std::string Request = requestOf(Job.Domains[0]);
  if (Now.Afresh)
    Measured.reopen(Book.key().Id);
  else if (Winners.winner(Job.Problems[0], Now.Aliases) == Now.Best.Values &&
           Measured.isFinished(Book.key().Id, Request))
    return true;
  Book.reuse(
      [&](const StoredResult &Row) {
        return Row.Values == Now.Default.Values ? Row.Result.ok()
                                                : inSpace(Row.Values);
      },
      Objective(*Job.Kernels, Constants), Now.Default.Values, std::nullopt);
  if (!pays(Worker.startingCost() + Worker.cost()))
    return true;
  if (!takeData())
    return false;
  confirm();
  const StopReason Reason = search();
  save();
  if (Reason != StopReason::Interrupted)
    Measured.markFinished(Book.key().Id, Request);
  return true;
}

bool Turn::takeData() {
  const LaunchShape &Shape = Now.Default.Shape;
  std::vector<Bytes> Inputs, Outputs;
  double DefaultMs = 0;
  experiment([&](const Call &Made) {
    Inputs = readArguments(Device, *Job.Kernels, Shape, Made);
    Outputs = Copies.outputs(Now.Default, Made);
    DefaultMs = Copies.time(Now.Default, Made);
  });
  bool Telling = false;
  for (std::size_t I = 0; I < Outputs.size(); ++I)
    if (const ArgumentShape &A = Shape.Arguments[I]; !Outputs[I].empty())
      Telling |=
          findVacuity(*A.Type, Inputs[I].empty() ? poisoned(A) : Inputs[I],
                      Outputs[I]) == Vacuity::None;
  if (Telling)
    Worker.start(Shape, Inputs, DefaultMs);
  return Telling;
}

/// Puts the best and the default on record. A winner from elsewhere has yet to
/// see this application's data.
void Turn::confirm() {
  const auto IsTimed = [&](const Config &Values) {
    const Trial *Stored = Book.find(Values);
    return Stored && Stored->Cost;
  };
  if (Now.Best.Values != Now.Default.Values && !IsTimed(Now.Best.Values))
    if (const Measurement Result = Worker.prove(Now.Best.Values).Result;
        !Result.ok()) {
      Book.record({Now.Best.Values, Result});
      App.promote(Now.Best = Now.Default);
    }
  if (IsTimed(Now.Best.Values))
    Now.BestMs = *Book.find(Now.Best.Values)->Cost;
  else {
    experiment([&](const Call &Made) {
      Now.BestMs = sampleBurst([&] { return Copies.time(Now.Best, Made); });
    });
    record(Now.Best.Values, Now.BestMs);
  }
  if (!IsTimed(Now.Default.Values))
    record(Now.Default.Values, contest(Now.Default));
  // The store outlives a tuned file that was deleted.
  if (const Config Leader = Book.ranking()[0]->Values;
      Leader != Now.Best.Values)
    Book.record(judge(Leader));
  save();
}

StopReason Turn::search() {
  const Space &Domain = Job.Domains[0];
  const SearchLimits Limits = withDefaults({}, "auto", Domain);
  std::vector<Point> Hints;
  Guests = Winners.guests(Job.Problems[0]);
  for (const Config &Values : Guests)
    if (inSpace(Values))
      Hints.push_back(*Domain.point(Values));
  SearchContext Context = launchContext(Job, 0);
  Context.Budget = Limits.Budget;
  Context.TimeLimited = true;
  Context.Priors = gatherPriors(Book.key(), Domain, Measured, Winners.all());
  const std::unique_ptr<Strategy> Chooser = makeStrategy("auto", Context);
  BudgetedSearch Search(Domain, *Chooser, Limits, {}, Hints);
  Search.resume(Book.trials());
  while (Search.fill(1, [&](const Config &Values) { Next = Values; })) {
    if (!pays(Worker.cost()))
      return StopReason::Interrupted;
    if (++Tried > TurnLength && App.othersWait()) {
      save();
      throw Paused();
    }
    const Trial Done = judge(Next);
    Book.record(Done);
    if (Done.Values == Now.Best.Values)
      save();
    Search.tell(Done);
  }
  return Search.stopReason();
}

Trial Turn::judge(const Config &Values) {
  Trial T{Values};
  Measurement &M = T.Result;
  try {
    Variant Rival = Form.variant(Values, Job.Problems[0]);
    const Proving::Proof Proved = Worker.prove(Values);
    M = Proved.Result;
    if (!M.ok())
      return T;
    double Ms = M.TimeMs.Median;
    M.Rough = Ms > HopelessFactor * Now.BestMs + HopelessMs;
    if (!M.Rough) {
      const Launch &L = Job.Kernels->Launches[0];
      App.spend(0, [&] {
        const Stopwatch Clock;
        Rival.Code =
            Device.load(compileJob(*Job.Kernels, L, L.Entry, L.Code, Values),
                        Proved.Binary);
        return Clock.seconds();
      });
      Ms = contest(Rival);
    }
    M.TimeMs = {Ms, Ms, Ms};
    M.Samples = 1;
    T.Cost = Ms;
  } catch (const VariantFailure &Failure) {
    M.Outcome = Failure.Outcome;
    M.Message = Failure.what();
  }
  return T;
}

double Turn::contest(const Variant &Rival) {
  std::vector<Finalist> Field(2);
  const std::array Sides{&std::as_const(Now.Best), &Rival};
  bool Won = false;
  for (std::size_t Round = 0, Losses = 0;
       Round < MostRounds && Losses < MostLosses && !Won; ++Round) {
    experiment([&](const Call &Made) {
      if (Round == 0)
        Copies.time(Rival, Made);
      for (const std::size_t I : {Round % 2, 1 - Round % 2})
        Field[I].TimesMs.push_back(
            sampleBurst([&] { return Copies.time(*Sides[I], Made); }));
    });
    const double Theirs = Field[1].TimesMs.back(),
                 Ours = Field[0].TimesMs.back();
    Losses +=
        Round == 0 && Theirs > ClearLoss * Ours ? MostLosses : Theirs >= Ours;
    Won = decide(Field).Winner == 1;
  }
  // A ratio holds while the clock, the load and the data drift.
  const double Ms = Now.BestMs / speedUp(Field[0], Field[1]).Median;
  if (!Won)
    return std::max(Ms, Now.BestMs);
  check(Rival);
  App.promote(Now.Best = Rival);
  return Now.BestMs = Ms;
}

void Turn::check(const Variant &Rival) {
  std::vector<Bytes> Expected, Actual;
  experiment([&](const Call &Made) {
    Expected = Copies.outputs(Now.Default, Made);
    Actual = Copies.outputs(Rival, Made);
  });
  const Tolerance Allowed =
      toleranceOf(Job.Kernels->Launches[0], merged(Rival.Values, Constants));
  for (std::size_t I = 0; I < Expected.size(); ++I)
    if (const ArgumentShape &A = Now.Default.Shape.Arguments[I];
        !Expected[I].empty())
      if (const std::string Mismatch = findMismatch(
              A.Spec->Name, *A.Type, Expected[I], Actual[I], Allowed);
          !Mismatch.empty())
        throw VariantFailure(Status::Wrong, Mismatch);
}

void Turn::record(const Config &Values, double Ms) {
  Book.record({Values, {.TimeMs = {Ms, Ms, Ms}, .Samples = 1}, Ms});
}

void Turn::save() {
  const Study &Key = Book.key();
  TunedResult R{
      .Kernel = Key.Kernel,
      .Device = Key.Device,
      .Architecture = Key.Architecture,
      .Size = Key.Size,
      .Fingerprint = Key.Fingerprint,
      .Best = {Now.Best.Values, Now.BestMs},
      .Default = {Now.Default.Values,
                  Book.find(Now.Default.Values)->Result.TimeMs.Median}};
  for (const Trial *T : Book.ranking())
    if (!R.find(T->Values) && (R.Finalists.size() < Finalists ||
                               std::ranges::count(Guests, T->Values)))
      R.Finalists.push_back({T->Values, *T->Cost});
  Winners.save(R, Now.Aliases);
}

} // namespace pragmatune
