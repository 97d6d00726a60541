// Drafts pragmas from a capture, and takes out of the draft whatever `lint`,
// the gate or a run of the variants has against it.

#ifndef PRAGMATUNE_TOOL_ANNOTATE_CHECKEDDRAFT_H
#define PRAGMATUNE_TOOL_ANNOTATE_CHECKEDDRAFT_H

#include "pragmas/Annotate.h"
#include "runtime/measure/Measurement.h"
#include "runtime/support/Stopwatch.h"
#include "runtime/tune/Options.h"
#include "tool/SourceOptions.h"

namespace pragmatune {

/// What the checks have found, which is all that it takes to draft again.
struct DraftVerdicts {
  /// As in DraftOptions.
  std::map<std::string, std::vector<std::int64_t>> Values;
  std::set<std::string> PartlyWriting, Exact, Tied;
  /// Why each tunable was dropped.
  std::map<std::string, std::string> Dropped;
  /// Those of them that lost each other value, and so may do better if tied.
  std::set<std::string> FailingAlone;
  /// The tunables whose values have run.
  std::set<std::string> Checked;
  /// The plans whose default fails the cpu device's checks, with the finding.
  std::map<std::string, std::string> Faulty;
  /// The plans that are too slow for those checks in the time that is left.
  std::set<std::string> Slow;

  bool skipsRaceCheck(const Plan &P) const {
    return Faulty.contains(P.Name) || Slow.contains(P.Name);
  }
};

class CheckedDraft {
public:
  /// Run has the capture, the device and the kernels to tune. Source gets the
  /// flags with which an OpenCL host built its kernels.
  CheckedDraft(SourceOptions &Source, RunOptions Run);

  /// What is not checked within Seconds is dropped.
  Draft draft(std::optional<double> Seconds = std::nullopt);
  /// Has later drafts seek tunables in this kernel too.
  void addKernel(const std::string &Name) { Options.Kernels.push_back(Name); }
  void drop(const std::string &Tunable, const std::string &Reason);
  /// Returns why a kernel of the draft has no tunable.
  std::string whyUntuned(const DraftedKernel &Kernel) const;

  DraftVerdicts Verdicts;
  /// The seconds that a launch took on the cpu device, by the recorded name.
  /// With them, slow kernels get fewer values, so as to keep the time limit.
  std::map<std::string, double> LaunchSeconds;

private:
  /// These return whether they found nothing.
  bool review(const Draft &Made, const Analysis *Found, Review &Seen);
  bool runVariants(const Draft &Made, const Analysis &Found, const Plan &P);
  bool fitTimeLeft(const Draft &Made, const Plan &P,
                   const DraftedTunable &Tunable);
  void answerDefault(const Plan &P, const Measurement &Default);
  /// Returns whether some tunable gets another try, along with its partners.
  bool tieFailures(const Draft &Made);
  bool isLate() const { return Limit && Clock.seconds() > *Limit; }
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
