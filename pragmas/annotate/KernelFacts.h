// What the source says of one kernel and its launch, and the knobs in that.

#ifndef PRAGMATUNE_PRAGMAS_ANNOTATE_KERNELFACTS_H
#define PRAGMATUNE_PRAGMAS_ANNOTATE_KERNELFACTS_H

#include "pragmas/annotate/HostFormulas.h"
#include "pragmas/annotate/Instances.h"
#include "pragmas/host/HostLaunch.h"

namespace pragmatune {

struct LaunchFormulas {
  /// The function that has the launch.
  const clang::FunctionDecl *Caller = nullptr;
  std::vector<Terms> Grid, Block, TemplateArguments;
  Terms Shared;
  /// For each parameter: its value, or the bytes that were allocated for it.
  std::vector<Terms> Arguments;
};

struct KernelFacts {
  const Snapshot *Parse = nullptr;
  KernelInstance Kernel;
  /// The launch to describe, where there is a capture.
  const RecordedLaunch *Seen = nullptr;
  std::vector<LaunchFormulas> Launches;
  /// Its own tokens, and with them those of the functions that it calls.
  Tokens Body, Code;
  /// The knobs that its code or its launches have.
  std::set<Knob *> Reached;
};

/// Fills in the rest of Facts from its first three members. Unless IsWanted,
/// the kernel only follows the knobs of others.
void gatherFacts(KernelFacts &Facts,
                 llvm::ArrayRef<const HostLaunch *> Launches,
                 HostFormulas &Host, Knobs &Found, bool IsWanted);

/// Returns whether the kernel multiplies an index by its block's size, or by
/// the name Side, as it does where the number of blocks follows that size.
bool scalesByBlock(const KernelFacts &Facts, const std::string &Side = "");

/// Returns the knob that T stands for or follows, or null.
Knob *knobOf(const FormulaTerm &T, Knobs &Found);

} // namespace pragmatune

#endif
