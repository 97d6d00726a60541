#include "runtime/runner/ReferenceGeometry.h"

#include "runtime/measure/Compare.h"
#include "runtime/measure/Fill.h"
#include "runtime/plan/Uses.h"
#include "runtime/plan/ValueJson.h"
#include "runtime/plan/Variant.h"
#include "runtime/runner/BinaryCache.h"
#include "runtime/support/Stopwatch.h"
#include "runtime/support/Text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <set>

namespace pragmatune {
namespace {

/// The search runs in full only where the default is wrong, so it is bounded.
constexpr std::size_t MostCandidates = 1024, MostLaunches = 64;
constexpr double MostSeconds = 20;

/// Returns the tunables of the geometry that reach neither the reference's code
/// nor its data, each with its values from the smallest up.
std::vector<Parameter> geometryOnlyTunables(const Plan &P, const Launch &L) {
  if (!L.Answer.Block.empty())
    return {};
  std::set<std::string> Names = namesIn(L.DynamicShared);
  for (const std::vector<ExprText> *Clause : {&L.Block, &L.Grid, &L.Threads})
    for (const ExprText &Text : *Clause)
      Names.merge(namesIn(Text));
  for (const Argument &A : L.Arguments) {
    if (A.How == Passing::Local || A.Use == Role::Scratch)
      continue;
    std::vector<ExprText> Texts = A.Fill;
    Texts.push_back(A.Count);
    for (const ElementType &Type : A.Types)
      Texts.push_back(Type.When);
    for (const ExprText &Text : Texts)
      for (const std::string &Name : namesIn(Text))
        Names.erase(Name);
  }
  const SourceText Code = L.Answer.Entry + L.Answer.Code.Text;
  std::vector<Parameter> Found;
  for (const Parameter &Param : P.Parameters)
    if (Names.contains(Param.Name) &&
        Code.find(placeholder(Param.Name)) == Code.npos)
      std::ranges::sort(Found.emplace_back(Param).Values);
  return Found;
}

/// Returns combinations of values, by their number of steps from the smallest.
std::vector<Config> smallestFirst(const std::vector<Parameter> &Tunables) {
  Config Smallest;
  for (const Parameter &Param : Tunables)
    Smallest[Param.Name] =
        Param.Values.empty() ? Param.Default : Param.Values[0];
  std::vector<Config> All{Smallest};
  std::set<Config> Seen{Smallest};
  for (std::size_t I = 0; I < All.size() && All.size() < MostCandidates; ++I)
    for (const Parameter &Param : Tunables) {
      Config Next = All[I];
      const auto Larger =
          std::ranges::upper_bound(Param.Values, Next[Param.Name]);
      if (Larger == Param.Values.end())
        continue;
      Next[Param.Name] = *Larger;
      if (Seen.insert(Next).second)
        All.push_back(std::move(Next));
    }
  return All;
}

/// Returns a cache key that a rewrite of the defaults leaves as it is.
std::string cacheKey(const Launch &L, const std::vector<Parameter> &Tunables) {
  std::string Text = fmt::format("reference geometry\n{}\n{}\n{}\n{}\n{}\n{}",
                                 L.Answer.Entry, L.Answer.Code.Text, L.Block,
                                 L.Grid, L.Threads, L.DynamicShared);
  for (const Parameter &Param : Tunables)
    Text += "\n" + Param.Name;
  return digest(Text);
}

/// Counts the elements that a run has changed.
std::size_t countWritten(const LaunchShape &Shape,
                         const std::vector<Bytes> &Outputs) {
  std::size_t Count = 0;
  for (std::size_t I = 0; I < Outputs.size(); ++I) {
    if (Outputs[I].empty())
      continue;
    const Bytes Initial = joinedContents(usersOf(Shape, ownerOf(Shape, I)));
    const std::size_t Size = Shape.Arguments[I].Type->Size;
    for (std::size_t At = 0; At < Outputs[I].size(); At += Size)
      Count += std::memcmp(&Initial[At], &Outputs[I][At], Size) != 0;
  }
  return Count;
}

class GeometrySearch {
public:
  GeometrySearch(DeviceSession &Session, const Launch &L,
                 const KernelRunner &Run)
      : Session(Session), L(L), Run(Run),
        Shape(Session.shapeFor(L, Session.defaults())) {}

  /// Runs the reference with Pinned, unless that geometry has been tried.
  /// Returns whether the best run so far agrees with the default.
  bool attempt(const Config &Pinned, const std::vector<Bytes> *Default) {
    const Config Values = merged(Pinned, Session.defaults());
    ReferenceRun New{Pinned};
    try {
      const Geometry Threads = Session.shapeFor(L, Values).Threads;
      if (!Tried.emplace(Threads.Grid, Threads.Block, Threads.DynamicShared)
               .second)
        return false;
      New.Outputs = Run(Values, Stage::Reference);
    } catch (const VariantFailure &Failure) {
      if (!FirstFailure)
        FirstFailure = Failure;
      // A device that has faulted runs nothing more.
      Stopped = Failure.Outcome == Status::Crashed ||
                Failure.Outcome == Status::CompileFailed;
      return false;
    }
    // A default that drops a tail agrees with a reference that drops it too, so
    // agreement does not count against a run that has written more.
    const bool Agrees = Default && agree(New.Outputs, *Default);
    if (Best) {
      const std::size_t Written = countWritten(Shape, New.Outputs);
      if (!MostWritten)
        MostWritten = countWritten(Shape, Best->Outputs);
      if (Written < *MostWritten || (Written == *MostWritten && !Agrees))
        return false;
      MostWritten = Written;
    }
    Best = std::move(New);
    return Agrees;
  }

  bool isExhausted() const {
    return Stopped || Tried.size() >= MostLaunches ||
           Clock.seconds() > MostSeconds;
  }

  ReferenceRun takeBest() {
    if (!Best)
      fail("the reference of '{}' fails ({}): {}", L.Kernel,
           toString(FirstFailure->Outcome), FirstFailure->what());
    return std::move(*Best);
  }

private:
  bool agree(const std::vector<Bytes> &Expected,
             const std::vector<Bytes> &Actual) const {
    const Tolerance Allowed =
        toleranceOf(L, Session.bindings(Session.defaults()));
    for (std::size_t I = 0; I < Expected.size(); ++I)
      if (!findMismatch("", *Shape.Arguments[I].Type, Expected[I], Actual[I],
                        Allowed)
               .empty())
        return false;
    return true;
  }

  DeviceSession &Session;
  const Launch &L;
  const KernelRunner &Run;
  LaunchShape Shape;
  Stopwatch Clock;
  std::set<std::tuple<Extent, Extent, std::size_t>> Tried;
  std::optional<ReferenceRun> Best;
  std::optional<std::size_t> MostWritten;
  std::optional<VariantFailure> FirstFailure;
  bool Stopped = false;
};

} // namespace

ReferenceRun runReferenceKernel(DeviceSession &Session, const Launch &L,
                                const KernelRunner &Run) {
  const std::vector<Parameter> Tunables =
      geometryOnlyTunables(Session.work().Kernels, L);
  GeometrySearch Search(Session, L, Run);
  if (Tunables.empty()) {
    Search.attempt({}, nullptr);
    return Search.takeBest();
  }

  std::vector<Config> Candidates = smallestFirst(Tunables);
  Config &Defaults = *Candidates.emplace(Candidates.begin());
  for (const Parameter &Param : Tunables)
    Defaults[Param.Name] = Param.Default;
  const std::string Key = cacheKey(L, Tunables);
  const std::optional<std::string> Remembered = findBinary(Key);
  if (Remembered)
    Candidates.insert(Candidates.begin(), toBindings(Json::parse(*Remembered)));

  const std::vector<Bytes> Default = Run(Session.defaults(), Stage::Run);
  for (const Config &Pinned : Candidates) {
    if (Search.attempt(Pinned, &Default)) {
      if (const std::string Text = toJson(Pinned).dump(); Text != Remembered)
        keepBinary(Key, Text);
      break;
    }
    if (Search.isExhausted())
      break;
  }
  return Search.takeBest();
}

} // namespace pragmatune
