// Finds the places, other than its definition, where a tunable's value is
// written out: marked literals, and the definitions and build options in a
// host. It reads text, so it sees every `#if` branch and needs no Clang.

#ifndef PRAGMATUNE_PRAGMAS_BIND_VALUESITES_H
#define PRAGMATUNE_PRAGMAS_BIND_VALUESITES_H

#include "pragmas/Analysis.h"

namespace pragmatune {

struct ValueSite {
  enum class Kind { Mark, Definition, Option };
  Kind Of = Kind::Mark;
  /// The value as it is written.
  std::string Text;
  EditSite Site;
};

/// What is looked for.
struct SiteQuery {
  std::string Name;
  /// The words that count as literals too: types, enumerators and kernels.
  std::set<std::string, std::less<>> Words;
};

/// Returns each `/*NAME=*/256` in the file at Path.
std::vector<ValueSite> findMarks(const std::string &Path,
                                 std::string_view Bytes,
                                 const SiteQuery &Wanted);

/// Returns each `#define NAME 256`, `NAME = 256` and `"-DNAME=256"`.
std::vector<ValueSite> findHostDefinitions(const std::string &Path,
                                           std::string_view Bytes,
                                           const SiteQuery &Wanted);

/// Returns the `u` in `64u`, or the `f` in `0.5f`.
std::string literalSuffix(std::string_view Literal);

} // namespace pragmatune

#endif
