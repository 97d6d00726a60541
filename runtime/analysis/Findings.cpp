#include "runtime/analysis/Findings.h"

#include "runtime/measure/Front.h"
#include "runtime/support/Parallel.h"

#include <algorithm>
#include <span>

namespace pragmatune {
namespace {

/// The work grows with the rows, and with the square of the parameters.
constexpr std::size_t MostExamined = 20'000, MostBlamed = 20;

std::vector<FailurePattern>
tendenciesOf(const RankedRecording &S, const std::vector<std::size_t> &Failed) {
  constexpr double Marked = 0.3;
  constexpr std::size_t Fewest = 5, Most = 3;
  std::multimap<double, FailurePattern, std::greater<>> Found;
  for (const std::size_t I : S.Varied) {
    const Parameter &Param = S.Data.Parameters[I];
    const auto Shares = [&](const std::vector<std::size_t> &Rows) {
      std::vector<double> ByValue(Param.Values.size());
      for (const std::size_t Row : Rows)
        ByValue[S.Data.Points[Row][I]] += 1.0 / Rows.size();
      return ByValue;
    };
    const std::vector<double> Failing = Shares(Failed),
                              Working = Shares(S.Ranked);
    for (std::size_t V = 0; V < Failing.size(); ++V)
      if (Failed.size() >= Fewest && Failing[V] - Working[V] >= Marked)
        Found.insert({Failing[V] - Working[V],
                      {Param.Name + " = " + toString(Param.Values[V]),
                       Failing[V], Working[V]}});
  }
  std::vector<FailurePattern> Strongest;
  for (const auto &[Gap, T] : Found)
    if (Strongest.size() < Most)
      Strongest.push_back(T);
  return Strongest;
}

FailureKind explain(const RankedRecording &S, Status Outcome) {
  std::vector<std::size_t> Failed;
  for (std::size_t Row = 0; Row < S.Data.Results.size(); ++Row)
    if (S.Data.Results[Row].Outcome == Outcome)
      Failed.push_back(Row);
  const std::span Suspects =
      std::span(S.Varied).first(std::min(S.Varied.size(), MostBlamed));
  const auto Configs = [&](const std::vector<std::size_t> &Rows) {
    std::vector<Bindings> All;
    for (const std::size_t Pick : sampleOf(Rows.size(), MostExamined)) {
      Bindings &Values = All.emplace_back();
      for (const std::size_t I : Suspects)
        Values[S.Data.Parameters[I].Name] =
            S.Data.Parameters[I].Values[S.Data.Points[Rows[Pick]][I]];
    }
    return All;
  };
  std::vector<Parameter> Parameters;
  for (const std::size_t I : Suspects)
    Parameters.push_back(S.Data.Parameters[I]);
  FailureKind Kind{
      Outcome,
      Failed[0],
      std::min(Failed.size(), MostExamined),
      std::max(Failed.size(), S.Ranked.size()) > MostExamined,
      findBlame(Parameters, {}, Configs(Failed), Configs(S.Ranked)),
      tendenciesOf(S, Failed)};
  // Among so many rules, some fit a few failures by chance.
  std::erase_if(Kind.Causes, [&](const Blame &Cause) {
    return Cause.Failures * 5 < Kind.Examined;
  });
  return Kind;
}

Assessment assess(const Recording &Data, std::optional<bool> Whole) {
  Assessment A{RankedRecording(Data, Whole)};
  A.Gain = assessTuningGain(A.Of);
  A.Parameters = assessInfluence(A.Of);
  A.Terrain = A.Of.Whole ? surveyLandscape(A.Of) : std::nullopt;
  A.Progress = traceConvergence(A.Of);
  A.Front = frontOf(Data.Results);
  for (const Measurement &M : Data.Results) {
    ++A.Counts.at(static_cast<std::size_t>(M.Outcome));
    for (const auto Stage :
         {&Measurement::CompileSeconds, &Measurement::VerifySeconds,
          &Measurement::RunSeconds, &Measurement::SearchSeconds})
      A.Spent.*Stage += M.*Stage;
  }
  for (std::size_t I = 1; I < A.Counts.size(); ++I)
    if (A.Counts.at(I) > 0)
      A.Failures.push_back(explain(A.Of, static_cast<Status>(I)));
  return A;
}

/// A T4 file names no kernel, and only our own results have a fingerprint.
bool isSameKernel(const Recording &A, const Recording &B) {
  const auto Fit = [](const std::string &X, const std::string &Y) {
    return X.empty() || Y.empty() || X == Y;
  };
  return Fit(A.Kernel, B.Kernel) && Fit(A.Fingerprint, B.Fingerprint) &&
         std::ranges::is_permutation(A.Parameters, B.Parameters, {},
                                     &Parameter::Name, &Parameter::Name);
}

void compare(KernelFindings &K) {
  std::vector<const RankedRecording *> Recordings;
  std::vector<const TuningGain *> Gains;
  std::vector<Config> Keep;
  for (const Assessment *A : K.Members) {
    Recordings.push_back(&A->Of);
    Gains.push_back(&A->Gain);
    Keep.push_back(A->Gain.Best);
    Keep.insert(Keep.end(), A->Of.Entrants.begin(), A->Of.Entrants.end());
    K.Name = K.Name.empty() ? A->Of.Data.Kernel : K.Name;
  }
  K.Transfer = assessTransfer(Recordings, Gains);
  if (K.Transfer.Portable)
    Keep.push_back(K.Transfer.Portable->Values);
  K.Narrower = narrowRanges(Recordings, Keep);
}

} // namespace

Findings analyzeRecordings(const std::vector<Recording> &All,
                           std::optional<bool> Whole) {
  Findings Found;
  Found.Each.resize(All.size());
  inParallel(All.size(), [&](std::size_t I) {
    Found.Each[I] = std::make_unique<Assessment>(assess(All[I], Whole));
  });
  for (const auto &A : Found.Each) {
    const auto Own =
        std::ranges::find_if(Found.Kernels, [&](const KernelFindings &K) {
          return std::ranges::all_of(K.Members, [&](const Assessment *Other) {
            return isSameKernel(A->Of.Data, Other->Of.Data);
          });
        });
    (Own == Found.Kernels.end() ? Found.Kernels.emplace_back() : *Own)
        .Members.push_back(A.get());
  }
  for (KernelFindings &K : Found.Kernels)
    compare(K);
  for (KernelFindings &K : Found.Kernels)
    K.HasNamesake =
        std::ranges::count(Found.Kernels, K.Name, &KernelFindings::Name) > 1;
  return Found;
}

} // namespace pragmatune
