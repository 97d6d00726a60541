// The front end as the tool sees it: files go in, plans and edit sites come
// out. This header needs no Clang.

#ifndef PRAGMATUNE_PRAGMAS_ANALYSIS_H
#define PRAGMATUNE_PRAGMAS_ANALYSIS_H

#include <pragmatune/Plan.h>

#include <map>
#include <optional>

namespace pragmatune {

struct SourceInput {
  /// As the user named it.
  std::string Path;
  /// Otherwise the extension decides.
  std::optional<Language> Dialect;
  /// Compiler flags, as nvcc, hipcc, Clang or an OpenCL driver takes them.
  std::vector<std::string> Flags;
  /// `-p`: a folder with compile_commands.json, whose flags precede Flags.
  std::string BuildDirectory;
};

/// The bytes to replace with Before + spell(value) + After. Before and After
/// are empty unless a definition is being inserted, and then Length is 0.
struct EditSite {
  /// A key of Analysis::Contents.
  std::string File;
  std::size_t Offset = 0, Length = 0;
  std::string Before, After;
};

struct Tunable {
  /// Its Name is the same in every plan of the analysis.
  Parameter Param;
  /// Of the `param` clause, as in "gemm.cu:12".
  std::string Location;
  /// Empty where nothing can be rewritten; WhyNoSite then says why.
  std::vector<EditSite> Sites;
  std::string WhyNoSite;
  /// Kernels that it changes and that have no launch description.
  std::vector<std::string> UnmeasuredKernels;
  /// It is the count of a `#pragma unroll`.
  bool Unrolls = false;
};

struct Analysis {
  /// One for each set of kernels that share tunables, in order of appearance.
  std::vector<Plan> Plans;
  /// Every tunable, also those that reach no plan.
  std::vector<Tunable> Tunables;
  /// The bytes of each of the user's files that was read, by real path.
  std::map<std::string, std::string> Contents;
};

/// Prints diagnostics to standard error, and gives nothing after an error.
std::optional<Analysis> analyze(const std::vector<SourceInput> &Inputs);

} // namespace pragmatune

#endif
