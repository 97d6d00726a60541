// The gate that every value passes before `rewrite`, `stage`, `header` or the
// CMake functions write it. Tuning has shown that a kernel is right with some
// values; the gate asks whether the program around it is.
//
// ResultChecks.h has the other half: whether the results hold for this build.

#ifndef PRAGMATUNE_TOOL_GATE_GATE_H
#define PRAGMATUNE_TOOL_GATE_GATE_H

#include "tool/SourceOptions.h"
#include "tool/gate/Objection.h"
#include "tool/rewrite/Rewrite.h"

namespace pragmatune {

class Gate {
public:
  /// How the values reach the kernels. Through a tuned header's look-up, they
  /// reach only the OpenCL hosts that ask for them.
  enum class Route { Source, Header };

  /// Seen is the review that came with Source. All three must outlive this.
  Gate(const SourceOptions &Options, const Analysis &Source, const Review &Seen,
       Route By = Route::Source)
      : Options(Options), Source(Source), Seen(Seen), By(By) {}

  /// Returns why the program would be wrong with Values. Only what differs from
  /// the source counts.
  Objections check(TunableValues Values) const;

  /// Returns the objections of host code that some values of the space would
  /// meet, each with an example.
  Objections foresee() const;

  /// Returns what the hosts of `host` clauses would have against some values.
  std::vector<Finding> findInDeclaredHosts() const;

  /// Returns where objections to the results of P are shown.
  std::string locate(const Plan &P) const;

  const SourceOptions &Options;
  const Analysis &Source;

private:
  std::vector<Finding> foreseeInOtherHosts() const;

  const Review &Seen;
  Route By;
};

} // namespace pragmatune

#endif
