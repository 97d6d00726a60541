#include "tool/report/Sentences.h"

#include "runtime/support/Text.h"
#include "runtime/tune/Format.h"
#include "tool/ValueList.h"
#include "tool/t1/PythonSyntax.h"

#include <algorithm>
#include <fmt/format.h>

namespace pragmatune {
namespace {

/// As in "3.31x (3.29 to 3.33)".
std::string factor(const Estimate &E) {
  const std::string Low = formatFigure(E.Low), High = formatFigure(E.High);
  return formatFigure(E.Median) + "x" +
         (Low == High ? "" : fmt::format(" ({} to {})", Low, High));
}

std::string duration(double Seconds) {
  return Seconds >= 7200  ? formatFigure(Seconds / 3600) + " h"
         : Seconds >= 120 ? formatFigure(Seconds / 60) + " min"
                          : formatFigure(Seconds) + " s";
}

std::string bandName(const Effect &E, const Effect::Band &B) {
  return fmt::format("{}={}{}", E.Name, toString(B.First),
                     B.First == B.Last ? "" : " to " + toString(B.Last));
}

} // namespace

std::string percent(double Share) {
  return fmt::format("{:.{}f}%", 100 * Share,
                     Share > 0 && Share < 0.0995 ? 1 : 0);
}

std::vector<Rate> ratesOf(const Assessment &A) {
  const double Scale = 1e-6 / A.Gain.BestMs.Median;
  std::vector<Rate> All{
      {"GFLOP/s", "gflop_per_s", A.Gain.Flops * Scale, A.Peak.Flops},
      {"GB/s", "gbyte_per_s", A.Gain.Bytes * Scale, A.Peak.Bytes}};
  std::erase_if(All, [](const Rate &R) { return R.Amount <= 0; });
  return All;
}

std::string describeVaried(const RankedRecording &S, const Config &Values) {
  std::string Text;
  for (const std::size_t I : S.Varied)
    if (const auto Own = Values.find(S.Data.Parameters[I].Name);
        Own != Values.end())
      Text += fmt::format("{}{}={}", Text.empty() ? "" : " ", Own->first,
                          toString(Own->second));
  return Text.empty() ? toString(Values) : Text;
}

std::string sayCoverage(const Assessment &A) {
  const Recording &Data = A.Of.Data;
  std::string Text = fmt::format(
      "{}: {}.", plural(Data.Points.size(), "configuration"), A.Of.Coverage);
  if (!A.Of.Whole && !Data.OnlyFinalists)
    Text += " A search favours fast configurations, so the figures marked as "
            "estimates are biased.";
  if (A.Of.SearchScale > 1)
    Text += fmt::format(
        " The device was slower in the finals, so the search's times are "
        "multiplied by {:.2f} to compare with the finalists'.",
        A.Of.SearchScale);
  if (!Data.Origin.empty())
    Text += fmt::format(
        " The times are from the {}, and not verified by pragmatune.",
        Data.Origin);
  if (!Data.Notes.Objective.empty())
    Text +=
        fmt::format(" It was tuned for {}, but here the best is the fastest.",
                    Data.Notes.Objective);
  return Text;
}

std::string sayWorth(const Assessment &A) {
  const TuningGain &W = A.Gain;
  std::vector<std::string> Gains;
  if (W.SpeedUp && W.SpeedUp->Median == 1)
    Gains.emplace_back("it is the default");
  else if (W.SpeedUp)
    Gains.push_back(factor(*W.SpeedUp) + " the default's speed");
  if (W.Impact)
    Gains.push_back(
        fmt::format("{} the median configuration's{}{}", factor(*W.Impact),
                    Gains.empty() || W.SpeedUp->Median == 1 ? " speed" : "",
                    A.Of.Whole ? "" : ", an estimate"));
  return fmt::format("The best takes {}{}{}.{}{}", formatTime(W.BestMs.Median),
                     Gains.empty() ? "" : ": ", fmt::join(Gains, ", and "),
                     W.SpeedUp ? ""
                               : " The data has no default to compare with.",
                     W.Impact ? "" : " Finalists alone give no median.");
}

std::string sayPeak(const Assessment &A) {
  std::vector<std::string> Parts;
  bool Known = false, PassesPeak = false;
  for (const Rate &R : ratesOf(A)) {
    Parts.push_back(fmt::format("{} {}", formatFigure(R.Amount), R.Unit));
    if (R.Peak > 0)
      Parts.back() +=
          fmt::format(", {} of the peak of {}", percent(R.Amount / R.Peak),
                      formatFigure(R.Peak));
    Known |= R.Peak > 0;
    PassesPeak |= R.Peak > 0 && R.Amount > R.Peak;
  }
  if (Parts.empty())
    return "";
  return fmt::format(
      "It reaches {}.{}", fmt::join(Parts, ", and "),
      PassesPeak
          ? " A rate can pass the peak where the data stays in a cache, where "
            "special units such as tensor cores do the arithmetic, or where "
            "flops(...) or bytes(...) counts too much."
      : Known ? ""
              : " The device's peak is not known.");
}

std::string sayNextStep(const Assessment &A) {
  const Recording &Data = A.Of.Data;
  if (!Data.Origin.empty())
    return "Give this file to 'pragmatune tune --prior', which starts from "
           "these "
           "results and verifies them.";
  const std::string Longer = A.Of.Whole || Data.OnlyFinalists
                                 ? ""
                                 : " A larger --budget may find a faster one.";
  if (Data.Notes.Objective.empty() && A.Gain.Best == A.Of.Default)
    return "Keep the default configuration." + Longer;
  return "Write the winner of 'tune' into the source with 'pragmatune rewrite "
         "-i', or into a "
         "header with 'pragmatune header'." +
         Longer;
}

std::string sayImportance(const Assessment &A) {
  constexpr double Trusted = 0.5, Slight = 0.01;
  constexpr std::size_t MostNamed = 3;
  const Influence &Found = A.Parameters;
  if (!Found.Accuracy)
    return A.Of.Ranked.size() < FewestForModel
               ? fmt::format(
                     "Importance is left out: a model needs {} valid times, "
                     "and this has {}.",
                     FewestForModel, A.Of.Ranked.size())
               : "Nothing matters: all configurations take the same time.";
  std::vector<std::string> Next;
  for (const Effect &E : std::span(Found.Effects).subspan(1))
    if (Next.size() + 1 < MostNamed && E.Importance >= Slight)
      Next.push_back(E.Name);
  return fmt::format(
      "{} matters most{}{}{}. The model behind this explains {} of the "
      "variation in "
      "results that it has not seen{}.",
      Found.Effects[0].Name, Next.empty() ? "" : ", then ",
      fmt::join(Next, " and "), A.Of.Whole ? "" : " (an estimate)",
      percent(std::max(*Found.Accuracy, 0.0)),
      *Found.Accuracy < Trusted ? ", which is too little to rely on" : "");
}

std::string sayEffect(const Effect &E) {
  std::vector<Effect::Band> Timed = E.Bands;
  std::erase_if(Timed, [](const Effect::Band &B) { return B.Count == 0; });
  const auto [Best, Worst] =
      std::ranges::minmax(Timed, {}, &Effect::Band::BestMs);
  if (Timed.size() == 1)
    return fmt::format("Only {} has a time.", bandName(E, Best));
  return fmt::format(
      "{} gave the least time; at best, {} reaches {} of that speed.",
      bandName(E, Best), bandName(E, Worst),
      percent(Best.BestMs / Worst.BestMs));
}

std::string sayPair(const Assessment &A) {
  std::size_t Timed = 0, Good = 0;
  for (const std::vector<double> &Row : A.Parameters.Pair)
    for (const double Ms : Row) {
      Timed += Ms > 0;
      Good += Ms > 0 && A.Of.fastestMs() / Ms >= 0.9;
    }
  return fmt::format(
      "{} of the {} timed pairs of {} and {} can reach 90% of the best speed.",
      Good, Timed, A.Parameters.Effects[0].Name, A.Parameters.Effects[1].Name);
}

std::string sayLandscape(const Assessment &A) {
  if (!A.Of.Whole)
    return "Local minima and centrality are left out: they need every "
           "configuration of the space.";
  if (!A.Terrain)
    return fmt::format(
        "Local minima and centrality are left out: the values have more "
        "than {} combinations.",
        MostLandscapeNodes);
  return fmt::format(
      "There {}. A search that only goes downhill ends within 10% of the "
      "optimum roughly {} of the time (its centrality).",
      A.Terrain->LocalMinima == 1
          ? "is 1 local minimum"
          : fmt::format("are {} local minima", A.Terrain->LocalMinima),
      percent(A.Terrain->Centrality[2]));
}

std::string sayConvergence(const Assessment &A) {
  if (A.Of.Data.OnlyFinalists)
    return "Convergence is left out: a tuned file does not keep the search.";
  return fmt::format(
      "This run came within 10% of its best after {}; {} typically takes {}{}.",
      plural(A.Progress.RunNeeds, "configuration"),
      A.Of.Whole ? "random search" : "a random order of the same ones",
      A.Progress.RandomNeeds,
      A.Of.Whole ? "" : ", an estimate that flatters random search");
}

std::string sayFront(const Assessment &A) {
  if (A.Front.size() < 2)
    return A.Front.empty()
               ? ""
               : "The fastest configuration also takes the least energy.";
  const Measurement &Fast = A.Of.Data.Results[A.Front[0]],
                    &Frugal = A.Of.Data.Results[A.Front.back()];
  return fmt::format(
      "{} configurations are on the front of time against energy. Beside the "
      "fastest, the most frugal saves {} of the energy, and takes {} longer.",
      A.Front.size(), percent(1 - *Frugal.EnergyJ / *Fast.EnergyJ),
      percent(Frugal.TimeMs.Median / Fast.TimeMs.Median - 1));
}

std::vector<std::string> listFront(const Assessment &A) {
  const std::size_t Count = std::min<std::size_t>(A.Front.size(), 12);
  std::vector<std::string> Lines;
  for (std::size_t I = 0; I < Count; ++I) {
    const std::size_t Row =
        A.Front[I * (A.Front.size() - 1) / std::max<std::size_t>(Count - 1, 1)];
    Lines.push_back(fmt::format(
        "{}, {} J: {}", formatTime(A.Of.timeOf(Row)),
        formatFigure(*A.Of.Data.Results[Row].EnergyJ),
        describeVaried(A.Of, A.Of.Data.config(A.Of.Data.Points[Row]))));
  }
  return Lines;
}

std::string sayFailures(const Assessment &A) {
  if (A.Of.Data.OnlyFinalists)
    return "A tuned file keeps no failures.";
  if (A.Failures.empty())
    return "Nothing failed.";
  std::vector<std::string> Parts;
  Parts.reserve(A.Failures.size());
  for (const FailureKind &Kind : A.Failures)
    Parts.push_back(fmt::format(
        "{} {}", A.Counts.at(static_cast<std::size_t>(Kind.Outcome)),
        toString(Kind.Outcome)));
  const std::size_t All = A.Of.Data.Results.size();
  return fmt::format("{} of {} failed: {}.", All - A.Counts[0], All,
                     fmt::join(Parts, ", "));
}

std::string sayCauses(const Assessment &A, const FailureKind &Kind) {
  std::vector<std::string> Parts;
  Parts.reserve(Kind.Causes.size());
  for (const Blame &Cause : Kind.Causes)
    Parts.push_back(fmt::format("{} of {} have {}", Cause.Failures,
                                Kind.Examined, Cause.Description));
  if (!Parts.empty())
    return fmt::format("{}: {}. No working configuration{} does.",
                       toString(Kind.Outcome), fmt::join(Parts, "; "),
                       Kind.Sampled ? " of those examined" : "");
  for (const FailurePattern &T : Kind.Tendencies)
    Parts.push_back(fmt::format(
        "{} have {}, against {}{}", percent(T.OfFailing), T.Description,
        percent(T.OfWorking), Parts.empty() ? " of those that work" : ""));
  if (Parts.empty())
    Parts.push_back(
        "one is " +
        describeVaried(A.Of, A.Of.Data.config(A.Of.Data.Points[Kind.Example])));
  return fmt::format("{}: no simple rule sets them apart; {}.",
                     toString(Kind.Outcome), fmt::join(Parts, "; "));
}

std::vector<std::pair<std::string, double>> stagesOf(const Assessment &A) {
  return {{"compiling", A.Spent.CompileSeconds},
          {"running", A.Spent.RunSeconds},
          {"verifying", A.Spent.VerifySeconds},
          {"searching", A.Spent.SearchSeconds}};
}

std::string sayTime(const Assessment &A) {
  double Total = 0;
  for (const auto &[Name, Seconds] : stagesOf(A))
    Total += Seconds;
  if (Total == 0)
    return "The data does not say how long tuning took.";
  std::vector<std::string> Parts;
  for (const auto &[Name, Seconds] : stagesOf(A))
    Parts.push_back(fmt::format("{} {}", percent(Seconds / Total), Name));
  return fmt::format("Tuning took {} of work: {}.", duration(Total),
                     fmt::join(Parts, ", "));
}

std::string sayPortable(const KernelFindings &K) {
  if (K.Members.size() == 1 && K.HasNamesake)
    return "The other results for this kernel have other parameters or other "
           "code, so they cannot be compared.";
  if (K.Members.size() == 1)
    return "There is one device and one size, so there is nothing to compare.";
  const TransferMatrix &T = K.Transfer;
  if (!T.Portable)
    return "No configuration has a time on all of them. Tune again on each, "
           "with "
           "the others' results in the tuned file, so that they time each "
           "other's finalists.";
  const bool Whole = std::ranges::all_of(
      K.Members, [](const Assessment *A) { return A->Of.Whole; });
  return fmt::format(
      "One configuration keeps {} of the best speed on average, and {} at "
      "worst{}: {}.",
      percent(T.Portable->Score), percent(*std::ranges::min(T.OfPortable)),
      Whole ? "" : " (an estimate, from those timed on all)",
      describeVaried(K.Members[0]->Of, T.Portable->Values));
}

std::vector<std::string> narrowedPragmas(const KernelFindings &K) {
  const auto IsCode = [](const std::string &Text) {
    return std::ranges::all_of(split(replaceAll(Text, "::", " "), ' '),
                               isPlainName);
  };
  std::vector<std::string> Lines;
  for (const Parameter &Param : K.Narrower)
    if (IsCode(Param.Name) &&
        std::ranges::all_of(Param.Values, [&](const Value &V) {
          return !std::holds_alternative<std::string>(V) || IsCode(toString(V));
        }))
      Lines.push_back(fmt::format("#pragma tune param({}: {})", Param.Name,
                                  valueList(Param.Values)));
  return Lines;
}

std::string sayNarrowing(const KernelFindings &K) {
  if (narrowedPragmas(K).empty())
    return "These results give no reason to narrow a range.";
  const bool Whole = std::ranges::all_of(
      K.Members, [](const Assessment *A) { return A->Of.Whole; });
  return fmt::format(
      "These ranges keep {}every value that came within 10% of the best{}{}:",
      K.Members[0]->Of.Entrants.empty() ? "" : "the finalists, and ",
      K.Members.size() > 1 ? " anywhere" : "",
      Whole ? "" : ", or was hardly tried (an estimate)");
}

} // namespace pragmatune
