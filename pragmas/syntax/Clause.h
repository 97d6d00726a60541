// The clauses of a translation unit as they are written. Nothing is looked up
// here, and an expression stays a run of tokens, since macros may shape it.

#ifndef PRAGMATUNE_PRAGMAS_SYNTAX_CLAUSE_H
#define PRAGMATUNE_PRAGMAS_SYNTAX_CLAUSE_H

#include "pragmas/syntax/Directive.h"
#include "pragmas/syntax/SourceError.h"

namespace pragmatune {

enum class ClauseKind {
  Param,
  Default,
  Let,
  Restrict,
  Host,
  Kernel,
  Problem,
  Block,
  Grid,
  Threads,
  Shared,
  Args,
  Out,
  Scratch,
  Reference,
  Tolerance,
  Flops,
  Bytes,
  Metric,
  Minimize,
  Maximize,
  Driver,
  Expect
};

/// `NAME`, `NAME[COUNT]`, `NAME = VALUE` or `NAME[COUNT] = VALUE`. The name of
/// what is inside an argument is one token too, as in `s.planes[0].data`.
struct ClauseItem {
  Token Name;
  TokenSpan Count, Value;
};

/// Its spans point into the directive.
struct Clause {
  ClauseKind Kind;
  Token Keyword;
  const Directive *Parent = nullptr;
  /// What it names: the tunable, kernel, function, sizes or arguments. The
  /// Value of a tunable is its list, and that of a kernel or function is its
  /// template arguments with their brackets.
  std::vector<ClauseItem> Items;
  /// Its expressions; the rows of a `problem`; the V of a tunable's `default`;
  /// the file of a `reference` or a `driver`; the files of a `host`.
  std::vector<TokenSpan> Operands;
  /// The position among the clauses of the `kernel` that is in force.
  std::optional<std::size_t> Kernel;
  /// It has been reported as malformed, and may lack any part.
  bool Broken = false;
  /// The arguments of a `reference` that is written as a call.
  std::optional<std::vector<TokenSpan>> Call;
};

/// A `default` becomes part of its `param`.
std::vector<Clause> parseClauses(const std::vector<Directive> &Directives,
                                 clang::DiagnosticsEngine &Engine,
                                 Reporter &Report);

/// The comma-separated parts of Run, of which none may be empty. Near is for an
/// error about an empty Run.
std::vector<TokenSpan> commaList(TokenSpan Run, clang::SourceLocation Near);

/// Returns the values in one row of a `problem`, however many they are.
std::vector<TokenSpan> problemValues(const Clause &Problem, TokenSpan Row);

/// Takes an argument's name off the front of Run, with any members and literal
/// indices. With LeaveCount, brackets at the end or before `=` are left.
std::optional<Token> takePath(TokenSpan &Run, bool LeaveCount = false);

/// The contents of the string literal that Run must be.
std::string fileName(TokenSpan Run);

} // namespace pragmatune

#endif
