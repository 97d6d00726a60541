#include "runtime/space/Component.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace pragmatune {
namespace {

/// These keep a listing or a count to tens of megabytes.
constexpr std::size_t MaxListed = 100'000, MaxRemembered = 1'000'000;
constexpr std::uint64_t Unlimited = UINT64_MAX;

bool uses(const Rule *R, std::size_t Position) {
  return std::ranges::find(R->Uses, Position) != R->Uses.end();
}

/// How much closer choosing A next brings the open rules to being checked.
double urgency(const Component::Axis &A, const std::vector<const Rule *> &Open,
               const std::vector<bool> &Chosen) {
  double Score = 0;
  for (const Rule *R : Open)
    if (uses(R, A.Position))
      Score +=
          std::pow(0.25, std::ranges::count_if(R->Uses, [&](std::size_t U) {
                     return !Chosen[U];
                   }));
  return Score;
}

} // namespace

bool Rule::holds(const Cell *Values) const {
  Fault Outcome = Fault::None;
  const bool Result = Condition.test(Values, Outcome);
  if (Outcome == Fault::Overflow)
    fail("{}{}overflow in the restriction '{}'", Written.Location,
         Written.Location.empty() ? "" : ": ",
         Written.Text.empty() ? Written.Condition : Written.Text);
  return Result && Outcome == Fault::None;
}

Component::Component(std::vector<Axis> Axes, std::vector<const Rule *> Rules,
                     std::size_t Width)
    : Width(Width) {
  std::vector<bool> Chosen(Width);
  while (!Axes.empty()) {
    const auto Next = std::ranges::max_element(
        Axes, {}, [&](const Axis &A) { return urgency(A, Rules, Chosen); });
    Chosen[Next->Position] = true;
    Level &Added = Levels.emplace_back(Level{std::move(*Next)});
    Axes.erase(Next);
    const auto Ready = std::ranges::stable_partition(Rules, [&](const Rule *R) {
      return std::ranges::any_of(R->Uses, [&](auto U) { return !Chosen[U]; });
    });
    Added.Checks.assign(Ready.begin(), Ready.end());
    Rules.erase(Ready.begin(), Ready.end());
  }
  findContexts();
}

void Component::findContexts() {
  std::vector<bool> Needed(Width);
  for (std::size_t Depth = Levels.size(); Depth-- > 0;) {
    for (const Rule *R : Levels[Depth].Checks)
      for (const std::size_t Position : R->Uses)
        Needed[Position] = true;
    for (std::size_t Earlier = 0; Earlier < Depth; ++Earlier)
      if (Needed[Levels[Earlier].Choices.Position])
        Levels[Depth].Context.push_back(Earlier);
  }
}

bool Component::choose(std::size_t Depth, std::uint32_t Choice,
                       std::vector<Cell> &Values) const {
  const Axis &A = Levels[Depth].Choices;
  Values[A.Position] = A.Cells[A.Allowed[Choice]];
  return std::ranges::all_of(Levels[Depth].Checks, [&](const Rule *R) {
    return R->holds(Values.data());
  });
}

bool Component::advance(Path &Current, std::vector<Cell> &Values,
                        std::uint64_t &Effort) const {
  if (Current.empty())
    Current.push_back(0);
  else
    ++Current.back();
  for (; Effort > 0; --Effort) {
    const std::size_t Depth = Current.size() - 1;
    if (Current.back() >= Levels[Depth].Choices.Allowed.size()) {
      if (Depth == 0)
        return false;
      Current.pop_back();
      ++Current.back();
    } else if (!choose(Depth, Current.back(), Values)) {
      ++Current.back();
    } else if (Current.size() < Levels.size()) {
      Current.push_back(0);
    } else {
      return true;
    }
  }
  return false;
}

const std::vector<Component::Path> *Component::listing() const {
  if (!TriedListing) {
    std::vector<Path> Found;
    std::vector<Cell> Values(Width);
    std::uint64_t Effort = Space::DefaultEffort;
    for (Path Current;
         Found.size() <= MaxListed && advance(Current, Values, Effort);)
      Found.push_back(Current);
    if (Effort > 0 && Found.size() <= MaxListed)
      Listing = std::move(Found);
    TriedListing = true;
  }
  return Listing ? &*Listing : nullptr;
}

void Component::apply(const Path &Chosen, Point &P) const {
  for (std::size_t Depth = 0; Depth < Levels.size(); ++Depth) {
    const Axis &A = Levels[Depth].Choices;
    P[A.Position] = A.Allowed[Chosen[Depth]];
  }
}

/// Counts depth first, and remembers the count below a level for each value of
/// its context, so that a chain of restrictions costs the sum of its links.
class Component::Counter {
public:
  Counter(const Component &Owner, std::uint64_t Effort)
      : Owner(Owner), Effort(Effort), Values(Owner.Width),
        Current(Owner.Levels.size()), Known(Owner.Levels.size()) {}

  bool gaveUp() const { return Effort == 0; }

  long double count(std::size_t Depth) {
    if (Depth == Owner.Levels.size())
      return 1;
    const std::optional<std::uint64_t> Key = key(Depth);
    if (Key)
      if (const auto Found = Known[Depth].find(*Key);
          Found != Known[Depth].end())
        return Found->second;
    long double Total = 0;
    const std::size_t Choices = Owner.Levels[Depth].Choices.Allowed.size();
    for (Current[Depth] = 0; Current[Depth] < Choices && Effort > 0;
         ++Current[Depth]) {
      --Effort;
      if (Owner.choose(Depth, Current[Depth], Values))
        Total += count(Depth + 1);
    }
    if (Key && ++Remembered <= MaxRemembered)
      Known[Depth][*Key] = Total;
    return Total;
  }

private:
  /// Nothing where the context cannot recur, or does not fit.
  std::optional<std::uint64_t> key(std::size_t Depth) const {
    const std::vector<std::size_t> &Context = Owner.Levels[Depth].Context;
    if (Context.size() == Depth)
      return std::nullopt;
    std::uint64_t Key = 0;
    for (const std::size_t Earlier : Context)
      if (__builtin_mul_overflow(
              Key, Owner.Levels[Earlier].Choices.Allowed.size(), &Key) ||
          __builtin_add_overflow(Key, Current[Earlier], &Key))
        return std::nullopt;
    return Key;
  }

  const Component &Owner;
  std::uint64_t Effort;
  std::vector<Cell> Values;
  Path Current;
  std::vector<std::unordered_map<std::uint64_t, long double>> Known;
  std::size_t Remembered = 0;
};

SpaceSize Component::size(std::uint64_t Effort) const {
  if (Size.Exact || Spent >= Effort)
    return Size;
  Counter Tally(*this, isBeyond(Effort) ? 0 : Effort);
  const long double Counted = Tally.count(0);
  Size = Tally.gaveUp() ? SpaceSize{std::max(Counted, estimate()), false}
                        : SpaceSize{Counted};
  Spent = Effort;
  return Size;
}

long double Component::estimate() const {
  if (!Estimate) {
    const std::size_t Probes = descents();
    Random Rng(0);
    Path Unused;
    long double Total = 0;
    for (std::size_t I = 0; I < Probes; ++I)
      Total += descend(Rng, Unused);
    Estimate = std::ceil(Total / Probes);
  }
  return *Estimate;
}

bool Component::isBeyond(std::uint64_t Effort) const {
  // Where no context recurs, counting visits every valid path. The margin is
  // for the error of the estimate.
  const long double Paths = 10.0L * Effort;
  long double Combinations = 1;
  for (std::size_t Depth = 0; Depth < Levels.size(); ++Depth) {
    if (Levels[Depth].Context.size() < Depth)
      return false;
    Combinations *= Levels[Depth].Choices.Allowed.size();
  }
  return Combinations > Paths && estimate() > Paths;
}

std::size_t Component::descents() const {
  std::size_t Cost = 1;
  for (const Level &L : Levels)
    Cost += L.Choices.Allowed.size();
  return std::clamp<std::size_t>(Space::DefaultEffort / Cost, 20, 10'000);
}

bool Component::guess(Random &Rng, std::size_t Tries, Path &Result) const {
  std::vector<Cell> Values(Width);
  Result.resize(Levels.size());
  for (std::size_t Depth = 0; Tries > 0;) {
    const std::size_t Choices = Levels[Depth].Choices.Allowed.size();
    if (Choices == 0)
      return false;
    Result[Depth] = Rng() % Choices;
    if (!choose(Depth, Result[Depth], Values)) {
      Depth = 0;
      --Tries;
    } else if (++Depth == Levels.size()) {
      return true;
    }
  }
  return false;
}

long double Component::descend(Random &Rng, Path &Result) const {
  std::vector<Cell> Values(Width);
  std::vector<std::uint32_t> Valid;
  long double Weight = 1;
  Result.resize(Levels.size());
  for (std::size_t Depth = 0; Depth < Levels.size(); ++Depth) {
    Valid.clear();
    for (std::uint32_t I = 0; I < Levels[Depth].Choices.Allowed.size(); ++I)
      if (choose(Depth, I, Values))
        Valid.push_back(I);
    if (Valid.empty())
      return 0;
    Weight *= Valid.size();
    Result[Depth] = Valid[Rng() % Valid.size()];
    choose(Depth, Result[Depth], Values);
  }
  return Weight;
}

bool Component::sample(Random &Rng, Point &P) const {
  // The first three ways are uniform, and stand in order of cost.
  Path Chosen;
  bool Found = guess(Rng, 100, Chosen);
  if (!Found && listing()) {
    if (Listing->empty())
      return false;
    Chosen = (*Listing)[Rng() % Listing->size()];
    Found = true;
  }
  Found = Found || guess(Rng, 3000, Chosen);
  for (std::size_t Tries = Found ? 0 : descents(); !Found && Tries > 0; --Tries)
    Found = descend(Rng, Chosen) > 0;
  if (Found)
    apply(Chosen, P);
  return Found;
}

Component::Walk::Walk(const Component &Owner) : Owner(&Owner) {}

bool Component::Walk::next(Point &P) {
  if (const std::vector<Path> *All = Owner->listing()) {
    if (Visited == All->size())
      return false;
    Owner->apply((*All)[Visited++], P);
    return true;
  }
  Values.resize(Owner->Width);
  std::uint64_t Effort = Unlimited;
  if (!Owner->advance(Current, Values, Effort))
    return false;
  Owner->apply(Current, P);
  return true;
}

} // namespace pragmatune
