// What a piece of code may depend on, through any definition in any `#if`
// branch. It goes by names, so it may find too much but not too little.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_REACH_H
#define PRAGMATUNE_PRAGMAS_LOWER_REACH_H

#include "pragmas/lower/Model.h"

namespace pragmatune {

struct Reach {
  std::set<std::string> Words;
  /// Tunables and `#if` conditions. Where these have the same values, the code
  /// means the same.
  std::vector<Expr> Factors;

  void add(const Expr &Factor);
  /// Adds the conditions that choose among the declarations of Name.
  void addChoices(Model &File, const std::string &Name);
};

Reach reach(Model &File, TokenSpan Run, clang::SourceLocation Where);
Reach reach(Model &File, const Declaration &D);
/// As reach, for the layout of the types in Run. It passes over the functions
/// that no type can depend on, and takes an `#if` for its condition alone.
Reach reachOfTypes(Model &File, TokenSpan Run, clang::SourceLocation Where);

} // namespace pragmatune

#endif
