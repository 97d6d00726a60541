// What a source file must be like for Clang to read it in bounded time and
// stack. docs/sources.md lists the figures.

#ifndef PRAGMATUNE_PRAGMAS_PARSE_LIMITS_H
#define PRAGMATUNE_PRAGMAS_PARSE_LIMITS_H

#include <clang/Lex/Token.h>

#include <string>

namespace pragmatune {

constexpr std::size_t MaxFileBytes = 16 << 20;
/// Of a translation unit, with its macros expanded or its headers inlined.
constexpr std::size_t MaxTokens = 20'000'000;

/// Follows a stream of tokens, to find nesting that would overflow the stack.
class NestingMeter {
public:
  /// What is wrong once Kind has been seen, or else null.
  const char *add(clang::tok::TokenKind Kind);

private:
  unsigned Depth = 0, Run = 0;
};

/// Why Text, the bytes of the file Name, cannot be parsed, or else "". A null
/// character follows Text.
std::string whyUnreadable(llvm::StringRef Name, llvm::StringRef Text);

} // namespace pragmatune

#endif
