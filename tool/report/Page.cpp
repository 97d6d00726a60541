#include "runtime/support/Text.h"
#include "runtime/tune/Format.h"
#include "tool/report/Charts.h"
#include "tool/report/Output.h"
#include "tool/report/Parts.h"
#include "tool/report/Sentences.h"
#include "tool/report/TableData.h"

#include <fmt/format.h>

namespace pragmatune {
namespace {

/// With these, and the limit on the tables, a page stays under 5 MB.
constexpr std::size_t MostShown = 24, MostEffects = 12, MostBars = 20,
                      TableBytes = 2'000'000;

std::string element(std::string_view Tag, std::string_view Text) {
  return Text.empty() ? ""
                      : fmt::format("<{0}>{1}</{0}>", Tag, escapeHtml(Text));
}

std::string say(std::string_view Sentence) { return element("p", Sentence); }

std::string worthCard(const Assessment &A) {
  const TuningGain &W = A.Gain;
  std::string Html = say(sayWorth(A) + " " + sayPeak(A));
  if (W.MedianMs) {
    Labelled Marks{{"median", A.Of.fastestMs() / W.MedianMs->Median}};
    if (W.DefaultMs)
      Marks.emplace_back("default",
                         std::min(A.Of.fastestMs() / W.DefaultMs->Median, 1.0));
    Html += histogram(W.Histogram, Marks);
  }
  return Html + "<p class=note>Best: " +
         element("code", describeVaried(A.Of, W.Best)) + "</p><p class=note>" +
         escapeHtml(sayCoverage(A)) + "</p>";
}

std::vector<std::string> bandNames(const Effect &E) {
  std::vector<std::string> Names;
  Names.reserve(E.Bands.size());
  for (const Effect::Band &B : E.Bands)
    Names.push_back(toString(B.First) + (B.First == B.Last ? "" : "+"));
  return Names;
}

std::string pairMap(const Assessment &A) {
  const Effect *Down = A.Parameters.Effects.data(), *Across = Down + 1;
  HeatMap Map{
      Down->Name, Across->Name,
      "The highest speed with each pair, in % of the best; – has no time",
      bandNames(*Down), bandNames(*Across)};
  for (const std::vector<double> &Row : A.Parameters.Pair) {
    Map.Cells.emplace_back();
    for (const double Ms : Row)
      Map.Cells.back().push_back(Ms > 0 ? std::optional(A.Of.fastestMs() / Ms)
                                        : std::nullopt);
  }
  return say(sayPair(A)) + heatMap(Map);
}

std::string effectPlot(const Assessment &A, const Effect &E) {
  TwoSeries Shares{"best with this value", "median with this value"};
  for (const Effect::Band &B : E.Bands) {
    Shares.First.push_back(B.Count ? A.Of.fastestMs() / B.BestMs : 0);
    Shares.Second.push_back(B.Count ? A.Of.fastestMs() / B.MedianMs : 0);
  }
  return say(sayEffect(E)) + pointsByCategory(bandNames(E), E.Name, Shares);
}

std::string mattersCard(const Assessment &A) {
  const std::vector<Effect> &Effects = A.Parameters.Effects;
  if (Effects.empty())
    return "";
  std::string Html = say(sayImportance(A));
  if (A.Parameters.Accuracy) {
    Labelled Bars;
    for (std::size_t I = 0; I < std::min(Effects.size(), MostBars); ++I)
      Bars.emplace_back(Effects[I].Name, 100 * Effects[I].Importance);
    Html += barChart(Bars, "Error added by shuffling it (% of the variance)");
  }
  if (!A.Parameters.Pair.empty())
    Html += pairMap(A);
  for (std::size_t I = 0; I < std::min(Effects.size(), MostEffects); ++I)
    Html +=
        (I == 1 ? "<details><summary>The other parameters' effects</summary>"
                : "") +
        effectPlot(A, Effects[I]);
  return Html + (Effects.size() > 1 ? "</details>" : "");
}

std::string hardCard(const Assessment &A) {
  if (A.Of.Data.OnlyFinalists)
    return "";
  std::string Html = say(sayLandscape(A));
  if (A.Terrain) {
    Labelled Bars;
    for (const int Margin : CentralityMargins)
      Bars.emplace_back(Margin ? fmt::format("within {}%", Margin)
                               : "at the optimum",
                        100 * A.Terrain->Centrality.at(Bars.size()));
    Html += barChart(Bars, "Downhill searches that end there (%)", 100);
  }
  Html += say(sayConvergence(A));
  std::vector<double> Counts;
  TwoSeries Shares{"this run", A.Of.Whole ? "random search (median)"
                                          : "the same, shuffled (median)"};
  for (const Convergence::Step &S : A.Progress.Steps) {
    Counts.push_back(S.Tried);
    Shares.First.push_back(S.Run);
    Shares.Second.push_back(S.Random);
  }
  return Html +
         linesByCount(Counts, "Configurations tried (logarithmic)", Shares);
}

std::string failedCard(const Assessment &A) {
  if (A.Failures.empty())
    return "";
  std::string Html = say(sayFailures(A));
  Labelled Bars;
  std::string Causes;
  for (const FailureKind &Kind : A.Failures) {
    Bars.emplace_back(toString(Kind.Outcome),
                      A.Counts.at(static_cast<std::size_t>(Kind.Outcome)));
    Causes += say(sayCauses(A, Kind)) +
              element("pre", gist(A.Of.Data.Results[Kind.Example].Message));
  }
  return Html + barChart(Bars, "Configurations", 5) + Causes;
}

std::string energyCard(const Assessment &A) {
  constexpr std::size_t MostSpots = 500;
  if (A.Front.empty())
    return "";
  const auto SpotsOf = [&](const std::vector<std::size_t> &Rows) {
    Spots All;
    for (const std::size_t Pick : sampleOf(Rows.size(), MostSpots))
      if (const Measurement &M = A.Of.Data.Results[Rows[Pick]]; M.EnergyJ)
        All.emplace_back(M.TimeMs.Median, *M.EnergyJ);
    std::ranges::sort(All);
    return All;
  };
  std::vector<std::size_t> Others = A.Of.Ranked;
  std::erase_if(Others, [&](std::size_t Row) {
    return std::ranges::count(A.Front, Row) > 0;
  });
  std::string Lines;
  for (const std::string &Line : listFront(A))
    Lines += Line + "\n";
  return say(sayFront(A)) + frontChart(SpotsOf(A.Front), SpotsOf(Others)) +
         element("pre", Lines);
}

std::string timeCard(const Assessment &A) {
  const Labelled Stages = stagesOf(A);
  const bool Known = std::ranges::any_of(
      Stages, [](const auto &Stage) { return Stage.second > 0; });
  return Known ? say(sayTime(A)) +
                     barChart(Stages, "Time, summed over the workers (s)")
               : "";
}

struct Section {
  std::string_view Question, Lead;
  /// A section with none is left out.
  std::string Body;
};

class KernelPage {
public:
  /// Number sets its links apart from those of other kernels.
  KernelPage(const KernelFindings &K, std::size_t Count, std::size_t Number)
      : K(K), Shown(std::span(K.Members).first(Count)), Number(Number) {}

  std::string html(std::size_t BytesEach) const {
    std::string Index, Body;
    for (std::size_t Position = 0; const Section &S : sections(BytesEach)) {
      if (S.Body.empty())
        continue;
      const std::string Id = fmt::format("k{}s{}", Number, Position++);
      Index += fmt::format("<a href=#{}>{}</a>", Id, escapeHtml(S.Question));
      Body += fmt::format(
          "<section id={}>{}{}{}</section>\n", Id, element("h2", S.Question),
          S.Lead.empty() ? "" : "<p class=lead>" + escapeHtml(S.Lead) + "</p>",
          S.Body);
    }
    return element("h1", K.Name.empty() ? "Tuning report"
                                        : "Tuning report: " + K.Name) +
           "<article class=summary>" + summary() + "<nav>" + Index +
           "</nav></article>\n" + Body;
  }

private:
  std::string summary() const {
    std::string Rows;
    std::vector<std::string> Steps;
    for (const Assessment *A : Shown) {
      const TuningGain &W = A->Gain;
      const std::string Gain =
          W.Best == A->Of.Default ? "none: it is the default"
          : W.SpeedUp ? formatFigure(W.SpeedUp->Median) + "x the default"
          : W.Impact  ? formatFigure(W.Impact->Median) + "x the median"
                      : "not known";
      Rows += fmt::format("<tr><td>{}<td>{}<td>{}<td>{}",
                          escapeHtml(A->Of.Data.setting()),
                          element("code", describeVaried(A->Of, W.Best)),
                          formatTime(W.BestMs.Median), Gain);
      Steps.push_back(sayNextStep(*A));
    }
    // Where the devices differ, the longest advice covers the others.
    return "<div class=scroll><table><tr><th>On<th>Best<th>Time<th>Gain" +
           Rows + "</table></div><p><strong>Next:</strong> " +
           escapeHtml(std::ranges::max(Steps, {}, &std::string::size)) + "</p>";
  }

  std::vector<Section> sections(std::size_t BytesEach) const {
    std::string Pragmas, Tables;
    for (const std::string &Line : narrowedPragmas(K))
      Pragmas += Line + "\n";
    for (const Assessment *A : Shown)
      Tables += "<article class=configurations>" +
                element("h3", A->Of.Data.setting()) +
                "<script type=\"application/json\">" +
                tableData(A->Of, BytesEach) + "</script></article>\n";
    return {
        {"Was it worth it?",
         "How the best configuration compares with the default and with a "
         "typical one, the "
         "median. Ranges are 95% intervals.",
         cards(worthCard)},
        {"What matters?",
         "A model learns to predict time from the parameters. The more its "
         "error grows when one "
         "parameter is shuffled, the more that parameter matters.",
         cards(mattersCard) +
             (Pragmas.empty()
                  ? ""
                  : "<article>" + say(sayNarrowing(K)) + "<pre>" +
                        escapeHtml(Pragmas, 20'000) + "</pre></article>")},
        {"How hard is the space?",
         "A local minimum is a configuration that no single step in one "
         "parameter improves. The "
         "more of them are slow, the easier it is to stop at a bad one.",
         cards(hardCard)},
        {"Does it carry over?",
         "What is lost by using one configuration on other devices and sizes.",
         K.Members.size() > 1 || K.HasNamesake
             ? "<article>" + say(sayPortable(K)) + matrix() + "</article>"
             : ""},
        {"What does speed cost in energy?", "", cards(energyCard)},
        {"What failed?", "", cards(failedCard)},
        {"Where did the time go?", "", cards(timeCard)},
        {"Configurations",
         "Click a heading to sort. Filter by words, or by conditions such as "
         "time<2 or status=ok.",
         Tables}};
  }

  std::string cards(std::string (*Card)(const Assessment &)) const {
    std::string Html;
    for (const Assessment *A : Shown)
      if (const std::string Own = Card(*A); !Own.empty())
        Html += "<article>" + element("h3", A->Of.Data.setting()) + Own +
                "</article>\n";
    return Html.empty() ? "" : "<div class=cards>" + Html + "</div>";
  }

  std::string matrix() const {
    if (K.Members.size() == 1)
      return "";
    HeatMap Map{"Tuned for", "Run on",
                "Speed, in % of the best there; – was not tried"};
    for (const Assessment *A : Shown) {
      Map.Cells.push_back(K.Transfer.Matrix[Map.Columns.size()]);
      Map.Columns.push_back(A->Of.Data.setting());
    }
    Map.Rows = Map.Columns;
    if (K.Transfer.Portable) {
      Map.Rows.emplace_back("all of them");
      Map.Cells.push_back(K.Transfer.OfPortable);
    }
    return heatMap(Map);
  }

  const KernelFindings &K;
  std::span<const Assessment *const> Shown;
  std::size_t Number;
};

} // namespace

std::string reportPage(const Findings &Found) {
  const std::size_t Total = std::min(Found.Each.size(), MostShown);
  std::string Body;
  if (Total < Found.Each.size())
    Body = say(fmt::format(
        "This page shows {} of {} recordings. Choose others with --kernel, "
        "--device or --problem.",
        Total, Found.Each.size()));
  std::size_t Left = Total;
  for (const KernelFindings &K : Found.Kernels)
    if (const std::size_t Count = std::min(Left, K.Members.size())) {
      Body += KernelPage(K, Count, Total - Left).html(TableBytes / Total);
      Left -= Count;
    }
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8>\n"
      "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
      "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
      "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
      "{}\n<style>\n{}</style>\n<main>{}</main>\n<script>\n{}</script></"
      "html>\n",
      element("title", "Tuning report " + Found.Kernels[0].Name),
      reportPart("page.css"), Body, reportPart("page.js"));
}

bool isReportPage(std::string_view Bytes) {
  return Bytes.starts_with("<!DOCTYPE html>") &&
         Bytes.find("<title>Tuning report ") != std::string_view::npos;
}

} // namespace pragmatune
