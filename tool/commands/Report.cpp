#include "tool/Inputs.h"
#include "tool/commands/Commands.h"
#include "tool/report/Output.h"
#include "tool/report/Peaks.h"

namespace pragmatune {
namespace {

struct ReportCommand {
  Inputs From;
  std::string Output, Coverage;
  std::optional<double> PeakFlops, PeakBytes;
  bool AsJson = false;

  int run() const {
    const std::vector<Recording> All = From.read(false);
    Findings Found = analyzeRecordings(
        All,
        Coverage.empty() ? std::nullopt : std::optional(Coverage == "whole"));
    addPeaks(Found, {PeakFlops.value_or(0), PeakBytes.value_or(0)});
    if (!Output.empty())
      writeOutput(Output, reportPage(Found), {"report", isReportPage},
                  From.Given.Files);
    if (AsJson)
      printJson(reportJson(Found));
    else
      fmt::print("{}", reportSummary(Found));
    return 0;
  }
};

} // namespace

Command reportCommand() {
  const auto State = std::make_shared<ReportCommand>();
  Command C{
      .Name = "report",
      .Summary =
          "Says what tuning gained, what matters, and what carries over.",
      .Example = "pragmatune report -o report.html\n"
                 "pragmatune report gemm-a100.json.gz gemm-mi250x.json.gz",
      .Options = {{"-o,--output", "FILE", "Write an HTML page too",
                   &State->Output},
                  {"--json", "", "Print JSON", &State->AsJson},
                  {.Names = "--coverage",
                   .ValueName = "KIND",
                   .Help = "Whether the data is the whole space or a sample",
                   .Target = &State->Coverage,
                   .Choices = {"whole", "sample"}},
                  {"--peak-gflops", "N", "The device's peak of arithmetic",
                   &State->PeakFlops},
                  {"--peak-gbs", "N", "Its peak of bandwidth, in GB/s",
                   &State->PeakBytes}},
      .Run = [State] { return State->run(); }};
  State->From.addTo(C);
  return C;
}

} // namespace pragmatune
