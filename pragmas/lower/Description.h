// One launch description, lowered.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_DESCRIPTION_H
#define PRAGMATUNE_PRAGMAS_LOWER_DESCRIPTION_H

#include "pragmas/extract/Extractor.h"
#include "pragmas/extract/Fingerprint.h"
#include "pragmas/lower/Kernels.h"

namespace pragmatune {

/// It holds nothing of a snapshot.
struct Description {
  /// A plan with this launch alone, and neither parameters nor fingerprint.
  Plan Alone;
  LaunchIdentity Identity;
  /// The names of the tunables that reach its code or its clauses.
  std::set<std::string> Tunables;
  std::vector<std::string> ReferenceFiles;
  /// Of the `kernel` clause.
  Place Where;
  std::string Location;
  /// Those of Tunables that only the code for other targets uses.
  std::set<std::string> Dormant;
};

/// Reports its mistakes, and may then give nothing. Leaves the sizes and scalar
/// arguments in Use.Clauses.
std::optional<Description> describeLaunch(KernelUse &Use,
                                          const Extractor &Cutter);

/// Calls Visit for each expression of P that is present.
void forEachExpression(Plan &P, llvm::function_ref<void(ExprText &)> Visit);

} // namespace pragmatune

#endif
