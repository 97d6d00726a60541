// An OpenCL file may be written as C++ raw strings, so that a host can include
// it as a value. This header needs no Clang.

#ifndef PRAGMATUNE_PRAGMAS_PARSE_RAWSTRING_H
#define PRAGMATUNE_PRAGMAS_PARSE_RAWSTRING_H

#include <optional>
#include <string>

namespace pragmatune {

struct Unquoted {
  /// The file with spaces for its delimiters, so that every offset holds.
  std::string Text;
  /// The offset of the first byte inside the strings.
  std::size_t Start = 0;
};

/// Returns nothing unless Bytes has only raw strings, comments and directives.
std::optional<Unquoted> unquoteRawStrings(std::string_view Bytes);

} // namespace pragmatune

#endif
