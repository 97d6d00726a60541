// Turns a `reference` or `driver` clause into code that the runtime can call.

#ifndef PRAGMATUNE_PRAGMAS_EXTRACT_REFERENCE_H
#define PRAGMATUNE_PRAGMAS_EXTRACT_REFERENCE_H

#include "pragmas/extract/Extractor.h"

namespace pragmatune {

struct ReferenceRequest {
  /// As in `cpu::gemm` or `gemm<float, @{TILE}>`.
  SourceText Function;
  /// The file that the clause names, if any.
  std::string File;
  /// Where diagnostics about the two point.
  clang::SourceLocation FunctionLocation, FileLocation;
  /// The kernel; of a template, the default configuration's specialisation.
  const clang::FunctionDecl *Kernel = nullptr;
  /// Launch::Kernel.
  std::string KernelName;
  /// The launch's symbols, which a host function may take after the kernel's
  /// parameters.
  std::vector<const clang::VarDecl *> Symbols;
  /// The function takes a Driver, in place of the kernel's arguments.
  bool IsDriver = false;
};

struct ExtractedReference {
  Reference Answer;
  /// As in Extract. Answer has placeholders for Tunables alone.
  std::set<std::string> Tunables;
  std::string Digest;
  /// The real paths of its own file and that file's headers.
  std::vector<std::string> Files;
  /// As in Extract.
  std::set<std::string> Definitions;
};

/// Main is the extractor of the kernel's unit. Gives nothing after it has
/// reported an error there.
std::optional<ExtractedReference>
extractReference(const Extractor &Main, const ReferenceRequest &Request);

} // namespace pragmatune

#endif
