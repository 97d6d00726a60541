#include "runtime/tune/Format.h"
#include "tool/report/Output.h"
#include "tool/report/Sentences.h"

#include <algorithm>

namespace pragmatune {
namespace {

template <typename T> Json orNull(const std::optional<T> &Maybe) {
  return Maybe ? Json(*Maybe) : Json();
}

Json positive(double Amount) { return Amount > 0 ? Json(Amount) : Json(); }

void addEstimate(Json &Object, const std::string &Key,
                 const std::string &IntervalKey,
                 const std::optional<Estimate> &E) {
  Object[Key] = E ? Json(E->Median) : Json();
  Object[IntervalKey] = E ? Json::array({E->Low, E->High}) : Json();
}

void addWorth(Json &Object, const Assessment &A) {
  const TuningGain &W = A.Gain;
  Object["best_config"] = toJson(A.Of.Data.Parameters, W.Best);
  addEstimate(Object, "best_ms", "best_interval_ms", W.BestMs);
  addEstimate(Object, "default_ms", "default_interval_ms", W.DefaultMs);
  addEstimate(Object, "median_ms", "median_interval_ms", W.MedianMs);
  addEstimate(Object, "speedup", "speedup_interval", W.SpeedUp);
  addEstimate(Object, "impact", "impact_interval", W.Impact);
  Object["metrics"] = Json::object();
  double Share = 0;
  for (const Rate &R : ratesOf(A)) {
    Object["metrics"][R.Key] = R.Amount;
    Share = std::max(Share, R.Peak > 0 ? R.Amount / R.Peak : 0);
  }
  Object["share_of_peak"] = positive(Share);
}

void addInfluence(Json &Object, const Influence &Found) {
  Object["model_r2"] = orNull(Found.Accuracy);
  Object["importance"] = Found.Accuracy ? Json::object() : Json();
  Object["effects"] = Json::object();
  for (const Effect &E : Found.Effects) {
    if (Found.Accuracy)
      Object["importance"][E.Name] = E.Importance;
    for (const Effect::Band &B : E.Bands)
      Object["effects"][E.Name].push_back(
          {{"from", toJson(B.First)},
           {"to", toJson(B.Last)},
           {"count", B.Count},
           {"best_ms", positive(B.BestMs)},
           {"median_ms", positive(B.MedianMs)}});
  }
}

void addDifficulty(Json &Object, const Assessment &A) {
  Object["local_minima"] = A.Terrain ? Json(A.Terrain->LocalMinima) : Json();
  Object["centrality"] = nullptr;
  for (std::size_t I = 0; A.Terrain && I < CentralityMargins.size(); ++I)
    Object["centrality"][std::to_string(CentralityMargins.at(I))] =
        A.Terrain->Centrality.at(I);
  Object["tries_to_within_10_percent"] =
      A.Of.Data.OnlyFinalists ? Json()
                              : Json{{"run", A.Progress.RunNeeds},
                                     {"random", A.Progress.RandomNeeds}};
}

Json deviceJson(const Assessment &A) {
  const Recording &Data = A.Of.Data;
  Json Object{{"name", Data.Device},
              {"kernel", Data.Kernel},
              {"problem", toJson(Data.Size)},
              {"origin", Data.Origin.empty() ? "pragmatune" : Data.Origin},
              {"configurations", Data.Points.size()},
              {"whole_space", A.Of.Whole}};
  addWorth(Object, A);
  addInfluence(Object, A.Parameters);
  addDifficulty(Object, A);
  Object["front"] = Json::array();
  for (const std::size_t Row : A.Front)
    Object["front"].push_back(
        {{"config", toJson(Data.Parameters, Data.config(Data.Points[Row]))},
         {"time_ms", A.Of.timeOf(Row)},
         {"energy_j", *Data.Results[Row].EnergyJ}});
  Object["counts"] = toJson(A.Counts);
  Object["failures"] = Json::array();
  for (const FailureKind &Kind : A.Failures)
    for (const Blame &Cause : Kind.Causes)
      Object["failures"].push_back({{"status", toString(Kind.Outcome)},
                                    {"cause", Cause.Description},
                                    {"restrict", Cause.Remedy},
                                    {"count", Cause.Failures},
                                    {"of", Kind.Examined}});
  Object["seconds"] = {{"compile", A.Spent.CompileSeconds},
                       {"run", A.Spent.RunSeconds},
                       {"verify", A.Spent.VerifySeconds},
                       {"search", A.Spent.SearchSeconds}};

  Json Estimates = Json::array();
  for (const char *Key : {"median_ms", "impact", "importance", "effects",
                          "tries_to_within_10_percent"})
    if (!A.Of.Whole && !Object[Key].is_null())
      Estimates.push_back(Key);
  Object["estimates"] = Estimates;
  Json &Omitted = Object["omitted"] = Json::object();
  if (!A.Gain.Impact)
    Omitted["impact"] = "Finalists alone give no median.";
  if (!A.Parameters.Accuracy)
    Omitted["importance"] = sayImportance(A);
  if (!A.Terrain)
    Omitted["centrality"] = Omitted["local_minima"] = sayLandscape(A);
  return Object;
}

Json sharesJson(const TransferMatrix::Shares &Shares) {
  Json Row = Json::array();
  for (const std::optional<double> &Share : Shares)
    Row.push_back(orNull(Share));
  return Row;
}

Json kernelJson(const KernelFindings &K,
                const std::map<const Assessment *, std::size_t> &Positions) {
  Json Object{{"name", K.Name}};
  for (const Assessment *A : K.Members)
    Object["devices"].push_back(Positions.at(A));
  for (const TransferMatrix::Shares &Row : K.Transfer.Matrix)
    Object["matrix"].push_back(sharesJson(Row));
  Object["portable"] = nullptr;
  if (const auto &Best = K.Transfer.Portable)
    Object["portable"] = {
        {"config", toJson(K.Members[0]->Of.Data.Parameters, Best->Values)},
        {"score", Best->Score},
        {"efficiencies", sharesJson(K.Transfer.OfPortable)}};
  Object["narrowed"] = narrowedPragmas(K);
  return Object;
}

} // namespace

Json reportJson(const Findings &Found) {
  Json Devices = Json::array(), Kernels = Json::array();
  std::map<const Assessment *, std::size_t> Positions;
  for (const auto &A : Found.Each) {
    Positions[A.get()] = Devices.size();
    Devices.push_back(deviceJson(*A));
  }
  for (const KernelFindings &K : Found.Kernels)
    Kernels.push_back(kernelJson(K, Positions));
  return {{"devices", Devices},
          {"portable", Kernels.size() == 1 ? Kernels[0]["portable"] : Json()},
          {"kernels", Kernels}};
}

} // namespace pragmatune
