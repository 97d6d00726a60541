// One annotated file with the tunables that it can see, and the means to parse
// it in other configurations.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_MODEL_H
#define PRAGMATUNE_PRAGMAS_LOWER_MODEL_H

#include "pragmas/bind/Binding.h"
#include "pragmas/lower/Bounds.h"
#include "runtime/plan/Expr.h"

namespace pragmatune {

/// The most configurations that are parsed to answer one question.
constexpr std::size_t MostParses = 256;

/// The configurations in which some expressions have the same values.
struct Case {
  /// One of them, as far as those expressions go.
  Config Values;
  Expr When;
};

struct Model {
  AnnotatedFile &File;
  Reporter &Report;
  std::vector<BoundTunable *> Tunables;

  Snapshot &parse() const { return *File.Parse; }
  Language dialect() const {
    return parse().unit().job().Dialect.value_or(Language::Host);
  }
  bool attempt(llvm::function_ref<void()> Work) const {
    return Report.attempt(parse().diagnostics(), Work);
  }
  void warn(const SourceError &M) const {
    Report.warn(parse().diagnostics(), M);
  }

  /// These give null for what is no tunable. Name is a Parameter::Name.
  const BoundTunable *tunable(std::string_view Name) const;
  const BoundTunable *tunable(const clang::NamedDecl &D) const;
  const BoundTunable *macroTunable(const std::string &Identifier,
                                   clang::SourceLocation Where) const;

  /// Whether a `reference` or `driver` clause has the name of D.
  bool isReference(const clang::NamedDecl &D) const;

  Config defaults() const;
  /// The value of E with each tunable at its default.
  Value byDefault(const Expr &E) const;
  /// Text with Values, and the defaults of the others, for its placeholders.
  std::string instantiate(const SourceText &Text, const Config &Values) const;
  /// The names of the tunables that have a placeholder in Text.
  std::set<std::string> placeholders(const SourceText &Text) const;

  /// Factors are over tunables alone. The default's case is first. Throws a
  /// SourceError at Use where there are more than Most.
  std::vector<Case> cases(const std::vector<Expr> &Factors, std::size_t Most,
                          const Token &Use) const;
  /// The file as a rewrite with Values leaves it. It shows no diagnostics.
  std::unique_ptr<Snapshot> variant(const Config &Values,
                                    std::string Epilogue) const;

  // What lowering remembers.
  std::map<const IfBranch *, Expr> Conditions;
  std::map<SourceText, std::pair<Expr, IntegerType>> Probes;
  std::map<const BoundTunable *, Bounds> ValueBounds;
  std::size_t Depth = 0, Steps = 0;
};

} // namespace pragmatune

#endif
