// The `args`, `out` and `scratch` clauses of one launch.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_ARGUMENTS_H
#define PRAGMATUNE_PRAGMAS_LOWER_ARGUMENTS_H

#include "pragmas/lower/Signature.h"

namespace pragmatune {

/// Reports its mistakes, and throws none.
class ArgumentList {
public:
  /// Makes the scalar arguments names of Use.Clauses, which has the sizes.
  ArgumentList(KernelUse &Use, const clang::FunctionDecl &Default,
               const std::vector<const Clause *> &Clauses);

  std::vector<Argument> lower();
  std::vector<const clang::VarDecl *> symbols() const;

private:
  struct Entry : Slot {
    const ClauseItem *Given = nullptr;
    clang::SourceLocation Where;
    /// The tokens for each lane, or one run for all.
    std::vector<TokenSpan> Lanes;
    bool Broken = false;
  };

  /// Whether a driver passes it.
  bool isDriven(const Entry &E) const;
  bool shapesLaunch(const Entry &E) const;
  Entry &find(const Token &Name);
  void give(const ClauseItem &Given, clang::SourceLocation Where);
  void setRole(const Token &Name, Role Use);
  void addUsedSymbols();
  void complete(Entry &E);
  void fill(Entry &E, const Scope &S);
  [[noreturn]] void rejectMissing(const Entry &E) const;

  KernelUse &Use;
  Signature Types;
  const std::vector<const Clause *> &Clauses;
  std::deque<Entry> Entries;
};

} // namespace pragmatune

#endif
