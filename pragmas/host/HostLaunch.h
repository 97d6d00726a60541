// The launches in host code: `k<<<…>>>(…)`, `hipLaunchKernelGGL` and
// `cudaLaunchKernel` with its relatives.

#ifndef PRAGMATUNE_PRAGMAS_HOST_HOSTLAUNCH_H
#define PRAGMATUNE_PRAGMAS_HOST_HOSTLAUNCH_H

#include "pragmas/host/Patterns.h"

namespace pragmatune {

struct HostLaunch {
  const Snapshot *Parse = nullptr;
  /// The function that it is in. The spans point into this.
  std::shared_ptr<const Tokens> Function;
  const clang::FunctionDecl *Caller = nullptr;
  Token Kernel;
  /// With their angle brackets.
  TokenSpan TemplateArguments;
  TokenSpan Grid, Block, Shared;
  /// Empty where they are passed as an array.
  std::vector<TokenSpan> Arguments;

  /// The name that stands for a variable or a macro, which is then not read.
  using Renaming =
      llvm::function_ref<std::optional<std::string>(const Token &)>;

  /// Run with each variable replaced by its initialiser. Nothing where one has
  /// none, or is assigned to.
  std::optional<Tokens> resolve(TokenSpan Run, Renaming Rename) const;
  /// The same for each axis of a `dim3` or an integer.
  std::optional<std::vector<Tokens>> axes(TokenSpan Run, Renaming Rename) const;
};

/// Returns what the use of a macro, with any arguments, expands to.
using MacroExpansion = llvm::function_ref<Tokens(TokenSpan)>;

/// Returns the launches by the bare name of their kernel. One that goes through
/// a variable or a parameter is listed for each kernel that this may hold. With
/// Expand, launches inside macros are found too.
std::multimap<std::string, HostLaunch>
hostLaunches(const Snapshot &Parse, MacroExpansion Expand = nullptr);

} // namespace pragmatune

#endif
