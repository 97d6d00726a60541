// Decides what a tuned header holds for one plan.
//
// A binary has one value of a compiled tunable for each architecture. So the
// entries of a device or a size are chosen among the configurations that have
// those values, and host and device cannot disagree.

#ifndef PRAGMATUNE_TOOL_HEADER_TABLE_H
#define PRAGMATUNE_TOOL_HEADER_TABLE_H

#include "runtime/store/Choice.h"
#include "tool/build/BuildOptions.h"
#include "tool/gate/Gate.h"

namespace pragmatune {

struct HeaderEntry {
  Choice::Basis From;
  /// A device, an architecture, "portable" or "default".
  std::string Target, Architecture;
  Problem Size;
  Config Values;
  /// It has failed at another size, and so serves no size but its own.
  bool OnlyAtSize = false;
  /// Only CPUs have verified it, so it serves no GPU.
  bool OnlyOnCpu = false;
  /// The neighbouring sizes at which it is not known to be as fast as the
  /// default. It serves no size on the way to those.
  std::vector<Problem> SlowerAt;
};

struct HeaderTable {
  const Plan &Kernels;
  std::vector<const Tunable *> Tunables;
  /// For an architecture that has no values of its own.
  Config Fallback;
  std::map<std::string, Config> ByArchitecture;
  /// The tunables whose values differ between targets.
  std::set<std::string> Varying;
  /// Empty where the header cannot give the kernels these values.
  std::vector<HeaderEntry> Entries;
  /// The plan on the architectures of Entries, where the source tests those.
  std::map<std::string, Plan> KernelsByArchitecture;
  /// The values of the source's macros for which the table is, where those are
  /// compiled sizes. With none, it is for all that no earlier table has.
  Problem MacroSizes;

  bool isOpenCL() const {
    return Kernels.Launches[0].Dialect == Language::OpenCL;
  }
  /// Those of Values that are fixed once the program is built.
  Config compiled(const Config &Values) const;
};

/// With no Targets, for all that are tuned. Throws Error where the source gives
/// no safe way to have them.
/// A plan whose sizes are macros has a table for each value, and one for
/// others.
std::vector<HeaderTable> tabulate(const Gate &Checks, std::size_t PlanIndex,
                                  const std::vector<std::string> &Targets,
                                  const BuildOptions &Build);

} // namespace pragmatune

#endif
