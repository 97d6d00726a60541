#include "runtime/support/Text.h"
#include "tool/report/Output.h"
#include "tool/report/Sentences.h"

#include <algorithm>
#include <utility>

namespace pragmatune {
namespace {

/// A name from a file must not steer the terminal.
std::string printable(std::string Text) {
  std::ranges::replace_if(
      Text, [](unsigned char C) { return C < ' ' || C == 0x7f; }, ' ');
  return Text;
}

/// Label, and beside it Text in lines that fit a terminal.
std::string item(std::string_view Label, const std::string &Text) {
  constexpr std::size_t Indent = 14, Width = 100;
  std::string Lines, Line = fmt::format("  {:{}}", Label, Indent - 3);
  for (const std::string &Word : split(printable(Text), ' ')) {
    if (Line.size() >= Indent && Line.size() + Word.size() >= Width)
      Lines += std::exchange(Line, std::string(Indent - 1, ' ')) + "\n";
    Line += " " + Word;
  }
  return Text.empty() ? "" : Lines + Line + "\n";
}

std::string summary(const Assessment &A) {
  std::string Text =
      printable(A.Of.Data.title()) + "\n" + item("Data", sayCoverage(A)) +
      item("Best", describeVaried(A.Of, A.Gain.Best)) +
      item("Worth it?", sayWorth(A)) + item("", sayPeak(A)) +
      item("Matters", sayImportance(A)) + item("How hard?", sayLandscape(A)) +
      item("", sayConvergence(A)) + item("Failures", sayFailures(A));
  for (const FailureKind &Kind : A.Failures)
    Text += item("", sayCauses(A, Kind));
  Text += item("Energy", sayFront(A));
  for (const std::string &Line : listFront(A))
    Text += item("", Line);
  return Text + item("Time", sayTime(A)) + item("Next", sayNextStep(A)) + "\n";
}

std::string matrix(const KernelFindings &K) {
  std::vector<std::vector<std::string>> Rows{
      {"Share of the best speed, with the values for"}};
  const auto Add = [&](std::string Label,
                       const TransferMatrix::Shares &Shares) {
    Rows.push_back({printable(std::move(Label))});
    for (const std::optional<double> &Share : Shares)
      Rows.back().push_back(!Share        ? "untried"
                            : *Share == 0 ? "fails"
                                          : percent(*Share));
  };
  for (std::size_t I = 0; I < K.Transfer.Matrix.size(); ++I) {
    Rows[0].push_back(fmt::format("on {}", I + 1));
    Add(fmt::format("{}: {}", I + 1, K.Members[I]->Of.Data.setting()),
        K.Transfer.Matrix[I]);
  }
  if (K.Transfer.Portable)
    Add("all of them", K.Transfer.OfPortable);
  return formatTable(Rows, "lr");
}

} // namespace

std::string reportSummary(const Findings &Found) {
  std::string Text;
  for (const KernelFindings &K : Found.Kernels) {
    Text += Text.empty() ? "" : "\n";
    for (const Assessment *A : K.Members)
      Text += summary(*A);
    if (K.Members.size() > 1)
      Text += "Does it carry over?\n" + item("Portable", sayPortable(K)) +
              matrix(K) + "\n";
    else if (K.HasNamesake)
      Text += sayPortable(K) + "\n";
    Text += sayNarrowing(K) + "\n";
    for (const std::string &Line : narrowedPragmas(K))
      Text += "  " + Line + "\n";
  }
  return Text;
}

} // namespace pragmatune
