// One run of Clang over a file, in one configuration, ready for look-ups.

#ifndef PRAGMATUNE_PRAGMAS_BIND_SNAPSHOT_H
#define PRAGMATUNE_PRAGMAS_BIND_SNAPSHOT_H

#include "pragmas/bind/Branches.h"
#include "pragmas/bind/Declarations.h"
#include "pragmas/parse/TranslationUnit.h"
#include "pragmas/syntax/Directive.h"

#include <clang/Lex/MacroInfo.h>

namespace pragmatune {

/// Where a name stands. It is the same in every snapshot, of any file.
struct Place {
  /// Empty for the command line.
  std::string File;
  unsigned Line = 0;
  bool operator==(const Place &) const = default;
  bool operator<(const Place &Other) const {
    return std::tie(File, Line) < std::tie(Other.File, Other.Line);
  }
};

class Snapshot {
public:
  Snapshot(ParseJob Job, TranslationUnit::Stage Last,
           clang::DiagnosticConsumer &Consumer);

  TranslationUnit &unit() { return Unit; }
  const TranslationUnit &unit() const { return Unit; }
  clang::SourceManager &sources() const { return Unit.sources(); }
  clang::Preprocessor &preprocessor() const { return Unit.preprocessor(); }
  clang::DiagnosticsEngine &diagnostics() const { return Unit.diagnostics(); }
  clang::ASTContext &context() const { return Unit.context(); }

  const std::vector<Directive> &directives() const { return Directives; }
  const Branches &branches() const { return Conditionals; }
  /// Needs Stage::Parse.
  const Declarations &declarations() const { return *Names; }

  /// Every definition of Name that the preprocessor saw, in order.
  std::vector<const clang::MacroInfo *> macros(const std::string &Name) const;
  const clang::MacroInfo *visibleMacro(const std::string &Name,
                                       clang::SourceLocation Location) const;
  const clang::MacroInfo *nextMacro(const std::string &Name,
                                    clang::SourceLocation Location) const;
  Tokens body(const clang::MacroInfo &Macro) const;

  /// A declaration that need not be the user's, by its full name.
  const clang::NamedDecl *global(const std::string &Name) const;

  /// The tunable's name for each marked literal, by its file and offset.
  using Marks = std::map<std::pair<std::string, std::size_t>, std::string>;
  Marks &marks() { return Marked; }
  /// Returns Run with each marked literal as the name of its tunable. lex and
  /// body give tokens in this form.
  Tokens withMarks(Tokens Run) const;

  Tokens lex(clang::SourceRange Range) const;
  bool isUsers(clang::SourceLocation Location) const;
  Place place(clang::SourceLocation Location) const;
  /// The start of the line, or an invalid location where the file is not read.
  clang::SourceLocation locate(const Place &Where) const;
  /// As in "gemm.cu:12".
  std::string describe(clang::SourceLocation Location) const;

private:
  std::vector<Directive> Directives;
  TranslationUnit Unit;
  Branches Conditionals;
  std::optional<Declarations> Names;
  Marks Marked;
  mutable std::map<clang::FileID, std::string> Paths;
};

} // namespace pragmatune

#endif
