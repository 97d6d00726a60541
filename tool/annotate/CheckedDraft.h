// Drafts pragmas from a capture, and takes out of the draft whatever `lint`,
// the gate or a run of the variants has against it.

#ifndef PRAGMATUNE_TOOL_ANNOTATE_CHECKEDDRAFT_H
#define PRAGMATUNE_TOOL_ANNOTATE_CHECKEDDRAFT_H

#include "pragmas/Annotate.h"
#include "runtime/support/Stopwatch.h"
#include "runtime/tune/Options.h"
#include "tool/SourceOptions.h"

namespace pragmatune {

/// What the checks have found, which is all that it takes to draft again.
struct DraftVerdicts {
  /// As in DraftOptions.
  std::map<std::string, std::vector<std::int64_t>> Values;
  std::set<std::string> PartlyWriting;
  /// Why each tunable was dropped.
  std::map<std::string, std::string> Dropped;
  /// The tunables whose values have run.
  std::set<std::string> Checked;
  /// The plans whose default fails the cpu device's checks, with the finding.
  std::map<std::string, std::string> Faulty;
};

class CheckedDraft {
public:
  /// Run has the capture, the device and the kernels to tune. Source gets the
  /// flags with which an OpenCL host built its kernels.
  CheckedDraft(SourceOptions &Source, RunOptions Run);

  /// What is not checked within Seconds is dropped.
  Draft draft(std::optional<double> Seconds = std::nullopt);
  void drop(const std::string &Tunable, const std::string &Reason);
  /// Returns why a kernel of the draft has no tunable.
  std::string whyUntuned(const DraftedKernel &Kernel) const;

  DraftVerdicts Verdicts;

private:
  /// These return whether they found nothing.
  bool review(const Draft &Made, const Analysis *Found, Review &Seen);
  bool runVariants(const Draft &Made, const Analysis &Found, const Plan &P);
  void blame(const Draft &Made, const Finding &Found);
  bool keepOnly(const DraftedTunable &Tunable, std::vector<std::int64_t> Values,
                const std::string &Reason);

  const SourceOptions &Source;
  RunOptions Run;
  DraftOptions Options;
  Stopwatch Clock;
  std::optional<double> Limit;
};

} // namespace pragmatune

#endif
