#ifndef PRAGMATUNE_RUNTIME_EXEC_SITE_H
#define PRAGMATUNE_RUNTIME_EXEC_SITE_H

#include "runtime/exec/Pipeline.h"

namespace pragmatune {

/// One plan at one size, as the workers need it. The right answer is computed
/// once, and only if something has to run.
class Site {
public:
  Site(Pipeline &Workers, Assignment Work, std::optional<double> Timeout);

  /// Assigns the workers to this site. Gives the default configuration's
  /// failure, where that keeps the answer from being made.
  Measurement enter(bool Warns = true);

  /// Wall time spent on the inputs and the answer.
  double seconds() const { return Seconds; }

private:
  Pipeline &Workers;
  Assignment Work;
  std::optional<double> Timeout;
  Descriptor Answer;
  double Seconds = 0;
};

} // namespace pragmatune

#endif // PRAGMATUNE_RUNTIME_EXEC_SITE_H
