// Cuts C-family text into tokens where Clang is not at hand: in the runtime,
// and in host sources that are only glanced at. It expands no macro and follows
// no `#if`.

#ifndef PRAGMATUNE_RUNTIME_SUPPORT_LEXER_H
#define PRAGMATUNE_RUNTIME_SUPPORT_LEXER_H

#include <string_view>
#include <vector>

namespace pragmatune {

bool isWordCharacter(char C);
bool isIdentifier(std::string_view Token);

/// Returns the length of what Text starts with: a word, a number, a literal, a
/// comment, or else one character.
std::size_t tokenLength(std::string_view Text);

/// Returns the tokens of each line, without comments. They point into Text. A
/// backslash at the end of a line joins it to the next.
std::vector<std::vector<std::string_view>> tokenLines(std::string_view Text);

/// An `#include` line. Both members point into the text that was scanned.
struct IncludeLine {
  /// From the `#` to the end of the name.
  std::string_view Directive;
  /// The name with its quotes or angle brackets.
  std::string_view Written;

  std::string_view name() const {
    return Written.substr(1, Written.size() - 2);
  }
  bool isQuoted() const { return Written.starts_with('"'); }
};

/// Returns the `#include` lines of every `#if` branch.
std::vector<IncludeLine> findIncludes(std::string_view Text);

} // namespace pragmatune

#endif
