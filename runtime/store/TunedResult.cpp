#include "runtime/store/TunedResult.h"

#include "runtime/plan/CodeFlags.h"
#include "runtime/plan/Uses.h"

#include <algorithm>

namespace pragmatune {

std::vector<const TimedConfig *> TunedResult::verified() const {
  std::vector<const TimedConfig *> All{&Best, &Default};
  for (const TimedConfig &Finalist : Finalists)
    All.push_back(&Finalist);
  return All;
}

const TimedConfig *TunedResult::find(const Config &Values) const {
  for (const TimedConfig *Timed : verified())
    if (Timed->Values == Values)
      return Timed;
  return nullptr;
}

bool TunedResult::rejects(const Config &Values) const {
  return std::ranges::count(Rejected, Values) > 0;
}

bool TunedResult::isOf(const std::string &Name) const {
  return Kernel == Name || Kernel.starts_with(Name + " (");
}

bool TunedResult::hasGoalOf(const Plan &P) const {
  return Goal == P.Objective && Maximize == P.Maximize;
}

double TunedResult::cost(const TimedConfig &Timed) const {
  return Timed.Objective.value_or(Timed.TimeMs) * (Maximize ? -1 : 1);
}

std::set<std::string> sizeRestrictions(const Plan &P) {
  std::set<std::string> Conditions;
  for (const Restriction &R : P.Restrictions)
    for (const std::string &Size : P.Sizes)
      if (namesIn(R.Condition).contains(Size))
        Conditions.insert(R.Condition);
  return Conditions;
}

TunedResult emptyResult(const Plan &P, const DeviceInfo &Device,
                        const Problem &Size) {
  return {.Kernel = P.Name,
          .Device = Device.Name,
          .Architecture = Device.Architecture,
          .Size = Size,
          .Fingerprint = P.Fingerprint,
          .Goal = P.Objective,
          .Maximize = P.Maximize,
          .Definitions = P.Definitions,
          .Flags = codeFlags(P),
          .SizeRestrictions = sizeRestrictions(P),
          .OnCpu = Device.IsCpu};
}

std::vector<TunedResult>
applicableResults(const Plan &P, const std::vector<TunedResult> &All) {
  const std::set<std::string> Flags = codeFlags(P);
  const auto Preference = [&](const TunedResult &R) {
    return std::pair(R.hasGoalOf(P), R.Flags.has_value());
  };
  std::vector<TunedResult> Kept;
  for (const TunedResult &R : All) {
    if (!R.isOf(P) || R.Fingerprint != P.Fingerprint ||
        R.Flags.value_or(Flags) != Flags)
      continue;
    const auto Rival =
        std::ranges::find(Kept, R.subject(), &TunedResult::subject);
    if (Rival == Kept.end())
      Kept.push_back(R);
    else if (Preference(R) >= Preference(*Rival))
      *Rival = R;
  }
  return Kept;
}

std::optional<TunedResult>
narrowed(TunedResult R, const std::function<bool(const Config &)> &Keeps) {
  if (R.Default.Values != R.Best.Values)
    R.Finalists.push_back(R.Default);
  std::erase_if(R.Finalists,
                [&](const TimedConfig &Each) { return !Keeps(Each.Values); });
  if (!Keeps(R.Best.Values)) {
    if (R.Finalists.empty())
      return std::nullopt;
    R.Best = std::ranges::min(
        R.Finalists, {}, [&](const TimedConfig &Each) { return R.cost(Each); });
  }
  R.Default = R.Best;
  return R;
}

} // namespace pragmatune
