// The front end as the tool sees it: files go in, plans and edit sites come
// out. This header needs no Clang.

#ifndef PRAGMATUNE_PRAGMAS_ANALYSIS_H
#define PRAGMATUNE_PRAGMAS_ANALYSIS_H

#include "pragmas/ParseTarget.h"
#include "pragmas/Review.h"

#include <map>
#include <optional>
#include <set>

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
  ParseTarget Target;
  /// Bytes to read in place of files on disk, by real path.
  std::map<std::string, std::string> Edited;
};

/// The bytes to replace with Before + spell(value) + After. Before and After
/// give the value its type, with a cast or a suffix. Where Length is 0, they
/// are the rest of a definition that is being inserted.
struct EditSite {
  /// A key of Analysis::Contents.
  std::string File;
  std::size_t Offset = 0, Length = 0;
  std::string Before, After;
  /// It is a marked literal, or is in a host. The others are definitions.
  bool IsCopy = false;
};

/// Known only after an analysis with a Review.
struct TunableUse {
  /// Its name without a scope.
  std::string Identifier;
  /// It is a macro that gives way to an earlier definition.
  bool Overridable = false;
  /// A kernel's code has it, other than as a template argument.
  bool InKernel = false;
  /// It reaches a launch description, or the code of its kernel.
  bool InLaunch = false;
  bool OnHost = false;
  /// Its directive is in a file with kernels, and so not in a header that other
  /// files' kernels may use.
  bool BesideKernel = false;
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
  /// The position in Analysis::Plans of the plan that has it, if one does.
  /// Tunables of unrelated files may share a name.
  std::optional<std::size_t> PlanIndex;
  /// The flag of the build that gives it a value, if the source gives none.
  std::string Flag;
  /// What its sites say may change with other tunables, so they have to be
  /// written even where the value is the default.
  bool Follows = false;
  TunableUse Use;
};

struct Analysis {
  /// One for each set of kernels that share tunables, in order of appearance.
  std::vector<Plan> Plans;
  /// Every tunable, also those that reach no plan.
  std::vector<Tunable> Tunables;
  /// The tunables that reach no plan, with the restrictions on them. It has no
  /// name and no launches.
  Plan Unattached;
  /// The bytes of each of the user's files that was read, by real path.
  std::map<std::string, std::string> Contents;
  /// The inputs, as the user named them.
  std::vector<std::string> Files;
  /// The files of `host` clauses, which are among Contents.
  std::set<std::string> Hosts;
  /// The files of references and of fills.
  std::set<std::string> OtherInputs;
  /// The source tests the device or the compiler, or the toolkit's version or
  /// headers. So another ParseTarget may give other plans and sites.
  bool DependsOnDevice = false, DependsOnToolkit = false;
};

/// Prints diagnostics to standard error unless Quiet, and gives nothing after
/// an error. Throws Error for a mistake that has no place in the source.
/// Seen, if there is one, gets the review, and with Quiet the diagnostics too.
std::optional<Analysis> analyze(const std::vector<SourceInput> &Inputs,
                                bool Quiet = false, Review *Seen = nullptr);

/// Gives each plan of ForTarget the fingerprint of its namesake in Usual.
void adoptFingerprints(Analysis &ForTarget, const Analysis &Usual);

/// Returns V as source text with the type that the source gives the tunable, as
/// in `256u` or `(size_t)256`.
std::string typedValue(const Tunable &T, const Value &V);

/// The bytes of a file with Text at each site, which are all in that file.
std::string applyEdits(std::string Bytes,
                       std::vector<std::pair<EditSite, std::string>> Edits);

} // namespace pragmatune

#endif
