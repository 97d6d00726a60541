// Reads an expression of host code as a formula over constants, the kernel's
// integer arguments and unknowns. It goes through macros, variables, helper
// functions and callers. It may guess, since a draft is checked or is read.

#ifndef PRAGMATUNE_PRAGMAS_ANNOTATE_HOSTFORMULAS_H
#define PRAGMATUNE_PRAGMAS_ANNOTATE_HOSTFORMULAS_H

#include "pragmas/annotate/Knobs.h"
#include "pragmas/annotate/Terms.h"
#include "pragmas/host/Patterns.h"

namespace pragmatune {

/// Returns the tokens for the use of a macro that Run starts with, and takes
/// that use off Run. Literals keep their place in the definition.
std::optional<Tokens> expandMacroUse(const Snapshot &Parse, TokenSpan &Run);

class HostFormulas {
public:
  HostFormulas(const Snapshot &Parse, Knobs &Found);

  Terms formula(TokenSpan Run);
  /// The same for a value in which `2.0` is not 2.
  Terms realFormula(TokenSpan Run);
  /// Returns one formula for each axis of a `dim3` or an integer.
  std::vector<Terms> axes(TokenSpan Run);
  /// Returns the bytes that were allocated for a pointer, or nothing.
  Terms allocation(TokenSpan Pointer);
  /// Returns Run with the caller's arguments for its template's type
  /// parameters.
  std::string typeName(TokenSpan Run);
  /// Returns the knob of the macro or constant that T names, and those in its
  /// definition.
  std::vector<Knob *> constantsIn(const Token &T);

  /// From now on, the value of Given goes by the name of a kernel's parameter.
  void notePassed(TokenSpan Given, const std::string &Parameter);
  void forgetPassed() { Passed.clear(); }

  FileOffset offsetOf(clang::SourceLocation Location) const;

private:
  const Tokens &bodyOf(const clang::NamedDecl *Function);
  const clang::NamedDecl *declarationOf(const Token &Name) const;
  std::string keyOf(TokenSpan Run) const;
  std::optional<Tokens> givenFor(const clang::NamedDecl &Parameter,
                                 bool IfAllAgree);
  std::optional<Tokens> valueOf(const clang::NamedDecl &D, const Token &Use,
                                std::string_view Member, bool &IsAssigned);
  Terms operand(TokenSpan &Run);
  Terms name(const Token &Name);
  Terms call(const Token &Name, TokenSpan Arguments);
  Terms constant(const Token &Name, const std::string &Key, Terms Value,
                 clang::SourceLocation Declared, Knob::Form How);
  FormulaTerm sizeOf(TokenSpan Type);
  std::vector<Terms> axesOfVariable(const Token &Name);

  const Snapshot &Parse;
  Knobs &Found;
  std::map<const clang::NamedDecl *, Tokens> Bodies;
  std::map<std::string, std::string> Passed;
  /// Ends cycles, and definitions that double at every step.
  int Depth = 0, Steps = 0;
  bool KeepsReals = false;
};

} // namespace pragmatune

#endif
