#ifndef PRAGMATUNE_PRAGMAS_EXTRACT_PLACEHOLDER_H
#define PRAGMATUNE_PRAGMAS_EXTRACT_PLACEHOLDER_H

#include "pragmas/Analysis.h"

namespace pragmatune {

/// A tunable as extraction sees it: the places where its value goes.
struct Placeholder {
  /// Parameter::Name, for the placeholder.
  std::string Name;
  /// The bare name by which the source uses it.
  std::string Identifier;
  /// It is a macro, defined in the source or by `-D`. Where none of Sites is in
  /// the code being extracted, that code gets a definition at its top. The
  /// build's own `-D` for it is dropped.
  bool IsMacro = false;
  /// The bytes of its value, which are whole tokens. Sites that insert a
  /// definition (Length is 0) are ignored.
  std::vector<EditSite> Sites;
  /// The default value as source text.
  std::string Default;
  /// For a tunable type, all its values: the code needs their definitions.
  std::vector<std::string> Types;
};

} // namespace pragmatune

#endif
