// Finds the kernel that a `kernel` clause names, and binds the arguments of
// templates. All of it throws SourceError.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_KERNELS_H
#define PRAGMATUNE_PRAGMAS_LOWER_KERNELS_H

#include "pragmas/lower/Scope.h"

namespace pragmatune {

struct KernelUse {
  /// For the clauses of its launch description.
  Scope Clauses;
  /// Of a template, the pattern.
  const clang::FunctionDecl *Function = nullptr;
  Token Written;
  /// Launch::Kernel and Launch::Entry.
  std::string Name;
  SourceText Entry;
  /// Tunables that are defaults for which the clause gives something else.
  std::vector<const BoundTunable *> Overridden;

  /// The tunable whose values are kernels, if the clause names one. Function is
  /// then the first of Alternatives, which has one for each value.
  const BoundTunable *Choice = nullptr;
  std::vector<const clang::FunctionDecl *> Alternatives;

  bool mayBe(const clang::NamedDecl &D) const {
    return Function == &D || llvm::is_contained(Alternatives, &D);
  }
  /// The line that has a template or an overload resolved in Values, or else
  /// "".
  std::string epilogue(const Config &Values) const;
  /// The function in a parse with that epilogue, or null.
  const clang::FunctionDecl *findIn(Snapshot &Parse) const;
};

/// Index is the position of a `kernel` clause.
KernelUse findKernel(Model &File, std::size_t Index);

/// The scope of the template's own code, for a use in S. Arguments has its
/// angle brackets. An argument that is beyond us is left without a value.
Scope instantiation(const Scope &S, const clang::TemplateDecl &Template,
                    TokenSpan Arguments);

} // namespace pragmatune

#endif
