// What the names in a run of tokens mean.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_SCOPE_H
#define PRAGMATUNE_PRAGMAS_LOWER_SCOPE_H

#include "pragmas/lower/Integers.h"
#include "runtime/plan/MeasuredNames.h"

namespace pragmatune {

/// C++ that is valid at the end of the file.
struct Code {
  SourceText Text;
  /// The tokens that it takes over from the source as they are.
  Tokens Verbatim;
};

/// A size, a metric, or an argument of a kernel, function or template.
struct Local {
  /// Absent where Written has yet to be lowered, and for some types.
  std::optional<Expr> Lowered;
  TokenSpan Written;
  /// Of a template's argument.
  std::optional<Code> Spelt;
  /// The type of the parameter that Written is for.
  clang::QualType Type;
  /// The type of Lowered. A size has 64 bits.
  IntegerType Promoted = IntegerType::Long;

  static Local of(const TypedExpr &T) {
    return {.Lowered = T.Value, .Promoted = T.Type};
  }
};

using Locals = std::map<std::string, Local>;

struct Scope {
  enum class Mode {
    /// Sees every tunable, `let` and constant of the file.
    Clause,
    /// Sees what C++ sees.
    Source,
    /// Follows the rules of `#if`.
    Condition
  };

  Model &File;
  Mode Rules;
  clang::SourceLocation Where;
  Locals Names;
  /// `i`, or `time_ms` for all that is measured. The user's names hide them.
  std::string BuiltIn;
  /// The position of the `kernel` clause in force, and its qualified name.
  std::optional<std::size_t> Kernel;
  std::string KernelName;
  /// The template that is being instantiated, and its arguments.
  clang::SourceRange Template;
  Locals TemplateArguments;
  /// The `let` and other names whose definitions are being read.
  std::vector<const void *> Open;

  Snapshot &parse() const { return File.parse(); }
  bool isBuiltIn(std::string_view Name) const {
    return BuiltIn == "time_ms" ? isMeasuredName(Name) : Name == BuiltIn;
  }
  bool inClause() const { return Rules == Mode::Clause; }
  /// For the user's code at Location. It keeps the template's arguments if
  /// Location is in the template.
  Scope inSource(clang::SourceLocation Location) const;
  Scope at(clang::SourceLocation Location) const {
    Scope Moved = *this;
    Moved.Where = Location;
    return Moved;
  }
};

} // namespace pragmatune

#endif
