// Turns a `reference` or `driver` clause into code that the runtime can call.

#ifndef PRAGMATUNE_PRAGMAS_EXTRACT_REFERENCE_H
#define PRAGMATUNE_PRAGMAS_EXTRACT_REFERENCE_H

#include "pragmas/extract/DriverFiles.h"
#include "pragmas/extract/Extractor.h"

namespace pragmatune {

/// An argument of a reference that is written as a call.
struct GivenArgument {
  /// As it is written.
  std::string Text;
  /// In the kernel's unit. It is null for `nullptr`.
  clang::QualType Type;
  /// It is an expression, which can have any type of its kind.
  bool IsNumber = false;
};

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
  /// What it gets, if not the kernel's arguments.
  std::optional<std::vector<GivenArgument>> Given;
  /// The kernel's types follow the problem, so those of Kernel are only
  /// examples.
  bool HasTypeSizes = false;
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
  std::vector<DriverFile> DriverFiles;
  /// For each parameter of a kernel: its name, and its type if that is a
  /// number.
  std::vector<std::pair<std::string, std::optional<Scalar>>> Parameters;
};

/// Main is the extractor of the kernel's unit. Gives nothing after it has
/// reported an error there.
std::optional<ExtractedReference>
extractReference(const Extractor &Main, const ReferenceRequest &Request);

} // namespace pragmatune

#endif
