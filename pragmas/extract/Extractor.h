// Cuts a kernel, and all that it needs, out of the user's files.
//
// The AST gives the extent, the side and the uses of each declaration that it
// has. A parse shows one configuration, though, and another may take other
// `#if` branches and other overloads. So tokens stand in for the branches that
// the parse skipped, and a name keeps all that it may mean.

#ifndef PRAGMATUNE_PRAGMAS_EXTRACT_EXTRACTOR_H
#define PRAGMATUNE_PRAGMAS_EXTRACT_EXTRACTOR_H

#include "pragmas/extract/Placeholder.h"
#include "pragmas/parse/TranslationUnit.h"

#include <set>

namespace pragmatune {

struct Outline;
struct Slice;

/// What a kernel or a host function needs.
struct Extract {
  /// Has placeholders for Tunables, and for no others.
  Source Code;
  /// The Placeholder::Name of each tunable that reaches it, in any `#if`
  /// branch.
  std::set<std::string> Tunables;
  /// Of its unexpanded tokens and the `-D` macros that reach it.
  std::string Digest;
  std::shared_ptr<const Slice> Kept;
  /// The build's `-D` and `-U` flags that Digest covers.
  std::set<std::string> Definitions;
};

class Extractor {
public:
  /// Unit is at Stage::Parse, and outlives this. Placeholders has all the
  /// tunables of the analysis. Throws Error where the source is past our
  /// limits.
  Extractor(TranslationUnit &Unit, std::vector<Placeholder> Placeholders);
  ~Extractor();

  /// Kernel is any __global__ or __kernel function or function template,
  /// described or not. AlsoNeeded is code that must be valid at the end of the
  /// text: Launch::Entry and the names of its symbols. The tunables whose
  /// placeholders it holds reach the kernel.
  Extract kernel(const clang::NamedDecl &Kernel,
                 const SourceText &AlsoNeeded = "") const;

  /// The host function that Call names, as in `ref<float>`, for a plain C++
  /// compiler. Nothing in the text has external linkage.
  Extract hostFunction(const clang::NamedDecl &Function,
                       const SourceText &Call) const;

  /// Shows the parse's errors that lie in Code, and tells whether any does.
  bool reportErrors(const Extract &Code) const;

  /// Returns the build's last `-D` or `-U` flag for each macro that IsUsed
  /// accepts, unless the macro is a tunable.
  std::set<std::string>
  definitions(llvm::function_ref<bool(llvm::StringRef)> IsUsed) const;

  TranslationUnit &unit() const { return Unit; }
  const std::vector<Placeholder> &placeholders() const { return Placeholders; }

private:
  TranslationUnit &Unit;
  std::vector<Placeholder> Placeholders;
  std::unique_ptr<const Outline> Shape;
};

} // namespace pragmatune

#endif
