// Code that reads a clause throws a SourceError. Whoever loops over clauses
// reports it and goes on, so that one run shows them all.

#ifndef PRAGMATUNE_PRAGMAS_SYNTAX_SOURCEERROR_H
#define PRAGMATUNE_PRAGMAS_SYNTAX_SOURCEERROR_H

#include "pragmas/syntax/Token.h"

#include <clang/Basic/Diagnostic.h>
#include <fmt/format.h>

#include <set>

namespace pragmatune {

struct SourceError {
  clang::SourceLocation Location;
  /// Empty where it follows from a mistake that has been reported.
  std::string Message;
  clang::FixItHint Fix;
  clang::SourceLocation NoteLocation;
  std::string Note;
  /// The lint check that it counts under, if it has one of its own.
  std::string Check;
};

template <typename... Ts>
[[noreturn]] void reject(clang::SourceLocation Location,
                         fmt::format_string<Ts...> Format, Ts &&...Args) {
  throw SourceError{Location, fmt::format(Format, std::forward<Ts>(Args)...)};
}

/// Message about Name, with the closest of Candidates offered as a fix-it.
SourceError misspelt(const Token &Name, const std::string &Message,
                     const std::vector<std::string> &Candidates);

/// Shows each diagnostic once, however often its file is parsed.
class Reporter {
public:
  void error(clang::DiagnosticsEngine &Engine, const SourceError &M);
  void warn(clang::DiagnosticsEngine &Engine, const SourceError &M);

  /// Runs Work, and reports the SourceError that ends it. True where none does.
  bool attempt(clang::DiagnosticsEngine &Engine,
               llvm::function_ref<void()> Work);

  bool failed() const { return Failed; }

private:
  void show(clang::DiagnosticsEngine &Engine, clang::DiagnosticIDs::Level Level,
            const SourceError &M);

  std::set<std::string> Shown;
  bool Failed = false;
};

} // namespace pragmatune

#endif
