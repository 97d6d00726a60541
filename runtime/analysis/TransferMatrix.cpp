#include "runtime/analysis/TransferMatrix.h"

#include <algorithm>

namespace pragmatune {
namespace {

std::optional<double> shareOn(const RankedRecording &S, const TuningGain &W,
                              const Config &Values) {
  const auto Share = [&](double Ms) {
    return std::min(1.0, efficiency(Ms, W.BestMs.Median, false));
  };
  if (Values == W.Best)
    return 1;
  const std::optional<std::size_t> Row = S.find(Values);
  if (Row && !S.Data.Results[*Row].ok())
    return 0;
  if (const auto Final = std::ranges::find(S.Entrants, Values);
      Final != S.Entrants.end())
    return Share(finalTime(S.Finalists, Final - S.Entrants.begin()).Median);
  if (S.Data.Finals.contains(Values))
    return 0;
  return Row ? std::optional(Share(S.timeOf(*Row))) : std::nullopt;
}

/// Two recordings of one size are of two devices, whatever their names.
std::vector<std::size_t>
numberDevices(const std::vector<const RankedRecording *> &All) {
  std::map<std::pair<std::string, Problem>, int> Repeats;
  std::map<std::pair<std::string, int>, std::size_t> Numbers;
  std::vector<std::size_t> Devices;
  for (const RankedRecording *S : All) {
    const int Repeat = Repeats[{S->Data.Device, S->Data.Size}]++;
    Devices.push_back(Numbers.insert({{S->Data.Device, Repeat}, Numbers.size()})
                          .first->second);
  }
  return Devices;
}

} // namespace

TransferMatrix assessTransfer(const std::vector<const RankedRecording *> &All,
                              const std::vector<const TuningGain *> &Gains) {
  const std::size_t Compared = std::min(All.size(), MostCompared);
  const auto SharesOf = [&](const Config &Values) {
    TransferMatrix::Shares Row;
    for (std::size_t I = 0; I < Compared; ++I)
      Row.push_back(shareOn(*All[I], *Gains[I], Values));
    return Row;
  };
  TransferMatrix Found;
  for (std::size_t I = 0; I < Compared; ++I)
    Found.Matrix.push_back(SharesOf(Gains[I]->Best));

  const std::vector<std::size_t> Devices = numberDevices(All);
  const auto Consider = [&](Config Values) {
    std::vector<double> Shares;
    for (std::size_t I = 0; I < All.size(); ++I)
      if (Shares.emplace_back(
              shareOn(*All[I], *Gains[I], Values).value_or(0)) == 0)
        return;
    if (const double Score = portabilityScore(Shares, Devices);
        !Found.Portable || Score > Found.Portable->Score)
      Found.Portable = {std::move(Values), Score};
  };
  for (const TuningGain *W : Gains)
    Consider(W->Best);
  // Whatever has a time on all has one on the smallest.
  const RankedRecording &Smallest = *std::ranges::min(
      All, {}, [](const RankedRecording *S) { return S->Ranked.size(); });
  for (const auto &[Values, Times] : Smallest.Data.Finals)
    Consider(Values);
  for (std::size_t I = 0; All.size() > 1 && I < Smallest.Ranked.size(); ++I)
    Consider(Smallest.Data.config(Smallest.Data.Points[Smallest.Ranked[I]]));
  if (Found.Portable)
    Found.OfPortable = SharesOf(Found.Portable->Values);
  return Found;
}

} // namespace pragmatune
