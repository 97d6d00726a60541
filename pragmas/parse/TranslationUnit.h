// Runs Clang on a file, and keeps what it built alive.
//
// A file's host half often needs headers that are not here, so Clang's own
// errors are held back until it is known which code matters: see
// Extractor::reportErrors. Clang's own warnings are dropped. Diagnostics with a
// custom ID, and all that arise after the parse, go straight to the consumer.

#ifndef PRAGMATUNE_PRAGMAS_PARSE_TRANSLATIONUNIT_H
#define PRAGMATUNE_PRAGMAS_PARSE_TRANSLATIONUNIT_H

#include "pragmas/parse/ParseJob.h"

#include <clang/Frontend/CompilerInstance.h>

namespace pragmatune {

/// An error of the parse, followed by its notes.
using HeldError = std::vector<clang::StoredDiagnostic>;

/// An `#include` that the parse passed over.
struct SkippedInclude {
  std::string Name;
  clang::SourceLocation Location;
  bool IsMissing = false;
};

class TranslationUnit {
public:
  enum class Stage {
    /// Lexes every token and builds no AST. Nothing stops it.
    Preprocess,
    Parse
  };

  /// Called before the first token, to add pragma handlers and PPCallbacks.
  /// The preprocessor owns those, and lives as long as the unit. Its token
  /// watcher is taken.
  using Setup = llvm::function_ref<void(clang::Preprocessor &)>;

  /// Consumer must outlive the unit, and may serve several at once. Throws
  /// Error where Clang refuses the flags or the source is past our limits.
  TranslationUnit(ParseJob Job, Stage Last, clang::DiagnosticConsumer &Consumer,
                  Setup Prepare = nullptr);
  ~TranslationUnit();

  const ParseJob &job() const { return Job; }
  clang::DiagnosticConsumer &consumer() const { return Consumer; }

  clang::DiagnosticsEngine &diagnostics() const {
    return Compiler->getDiagnostics();
  }
  clang::SourceManager &sources() const { return Compiler->getSourceManager(); }
  clang::Preprocessor &preprocessor() const {
    return Compiler->getPreprocessor();
  }
  /// These two need Stage::Parse. The unit has ended, so Sema has no current
  /// scope: use qualified look-up. Functions in system headers have no bodies
  /// unless they are constexpr.
  clang::ASTContext &context() const { return Compiler->getASTContext(); }
  clang::Sema &sema() const { return Compiler->getSema(); }

  /// Whether an error has reached the consumer through this unit.
  bool failed() const;

  const std::vector<HeldError> &heldErrors() const;
  /// Shows the held errors that Matters accepts, each once, and tells whether
  /// it accepted any. With no filter it shows all: for when something that the
  /// user named is missing from the AST.
  bool reportHeldErrors(
      llvm::function_ref<bool(const HeldError &)> Matters = nullptr);

  /// Headers that are missing, or that only a vendor's compiler needs to read.
  const std::vector<SkippedInclude> &skippedIncludes() const { return Skipped; }

  /// Whether Location, or the macro use that it came from, is in the epilogue.
  bool inEpilogue(clang::SourceLocation Location) const;

  /// The text that `#if` and its kin left out, from the `#` that starts each
  /// stretch to the end of the directive that ends it, in the user's files.
  const std::vector<clang::SourceRange> &inactiveRanges() const {
    return Inactive;
  }

  /// Returns each `;` that the parser took from the user's code, in order.
  const std::vector<clang::SourceLocation> &semicolons() const {
    return Semicolons;
  }

  /// Returns the user's macros that a header in a system folder of the flags
  /// has tested or expanded.
  const std::set<std::string> &macrosReadByLibraries() const {
    return ReadByLibraries;
  }

  /// Whether File is one of the user's: no system header, and none of ours.
  bool isUserFile(clang::FileID File) const;
  /// The bytes of File, without the epilogue.
  llvm::StringRef text(clang::FileEntryRef File) const;

  /// The key of a file in contents(), EditSite and Placeholder.
  std::string realPath(clang::FileID File) const;
  /// The bytes of each of the user's files that was read, by real path.
  std::map<std::string, std::string> contents() const;

private:
  class Gate;
  class Watcher;

  void run(Stage Last, Setup Prepare);

  ParseJob Job;
  clang::DiagnosticConsumer &Consumer;
  std::unique_ptr<Gate> Diagnostics;
  std::vector<SkippedInclude> Skipped;
  std::vector<clang::SourceRange> Inactive;
  std::vector<clang::SourceLocation> Semicolons;
  std::set<std::string> ReadByLibraries;
  /// Why the parse was cut short, if it was.
  std::string Refusal;
  std::size_t MainFileSize = 0;
  /// The bytes of the files that are raw strings, by real path.
  std::map<std::string, std::string> Quoted;
  std::unique_ptr<clang::CompilerInstance> Compiler;
  std::unique_ptr<clang::FrontendAction> Action;
};

/// A consumer that prints to standard error as Clang does.
std::unique_ptr<clang::DiagnosticConsumer> makeDiagnosticPrinter();

/// Runs Work on a stack that is deep enough for any source within our limits,
/// and passes its exception on. A unit parses on one by itself; code that
/// recurses over an AST needs one too.
void runOnLargeStack(llvm::function_ref<void()> Work);

} // namespace pragmatune

#endif
