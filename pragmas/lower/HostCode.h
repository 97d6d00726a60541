// Reads the host code around the launches of a described kernel, in terms of
// the kernel's tunables and sizes.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_HOSTCODE_H
#define PRAGMATUNE_PRAGMAS_LOWER_HOSTCODE_H

#include "pragmas/host/HostLaunch.h"
#include "pragmas/lower/Description.h"

namespace pragmatune {

/// Returns the tunables that host code reads, other than through a kernel.
std::set<std::string> readByHost(Model &File);

/// Returns all launches of the file, those inside macros too.
std::multimap<std::string, HostLaunch> hostLaunches(Model &File);

/// Returns those of All that launch Use. Kernels are all that the file
/// describes.
std::vector<HostLaunch>
launchesOf(const KernelUse &Use, const std::vector<KernelUse> &Kernels,
           const std::multimap<std::string, HostLaunch> &All);

/// The expressions of the function that holds one launch.
class HostScope {
public:
  /// Alone is the plan of Use's launch. All three must outlive this.
  HostScope(const KernelUse &Use, const Plan &Alone, const HostLaunch &Host);

  /// Returns Run with its variables replaced by their values, or nothing where
  /// it is worked out at run time.
  std::optional<Expr> lower(TokenSpan Run) const;
  /// Returns the tokens of each axis of a `dim3`, likewise replaced.
  std::optional<std::vector<Tokens>> axes(TokenSpan Run) const;
  /// Lowers one of those.
  std::optional<Expr> lowerResolved(TokenSpan Run) const;

  /// Returns the tunables in Wanted on which Run certainly does not depend.
  std::vector<const BoundTunable *> ignoredBy(TokenSpan Run,
                                              const Expr &Wanted) const;

  /// Returns whether this function works Run out from T.
  bool reaches(TokenSpan Run, const BoundTunable &T) const;
  /// Returns whether Run is made of a literal that equals T's default.
  bool repeats(TokenSpan Run, const BoundTunable &T) const;

  /// A template argument that is no constant in the description.
  struct TemplateArgument {
    std::string Name;
    Expr Described, Launched;
  };
  std::vector<TemplateArgument> templateArguments() const;

  /// Returns the sizes for which the host passes a constant.
  Bindings fixedSizes() const;

  /// Returns whether Claim is true for the defaults, at those sizes or else at
  /// the declared ones.
  bool holdsByDefault(const Expr &Claim) const;

private:
  std::optional<std::string> rename(const Token &T) const;
  bool comesFromElsewhere(const std::string &Word) const;

  const KernelUse &Use;
  const Plan &Alone;
  const HostLaunch &Host;
  /// From what the host passes for a size to that size.
  std::map<std::string, std::string> SizeOf;
};

/// Returns a restriction for each `assert` on tunables that a launching
/// function always passes through.
std::vector<Restriction> liftHostAsserts(const KernelUse &Use,
                                         const Plan &Alone,
                                         const HostLaunch &Host);

} // namespace pragmatune

#endif
