// The user's part of a preprocessed text, as tokens that can be edited.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_CPU_TOKENS_H
#define PRAGMATUNE_RUNTIME_BACKEND_CPU_TOKENS_H

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pragmatune {

/// A word, a literal, a whole `#pragma` line, or one character of punctuation.
struct CpuToken {
  std::string_view Text;
  /// A string literal, as the line marker has it.
  std::string_view File;
  unsigned Line = 0;
  /// Takes the token's place, on the same line.
  std::optional<std::string> Replacement;

  /// As in "gemm.cu:12".
  std::string location() const;
};

inline bool isAssemblyKeyword(std::string_view Word) {
  return Word == "asm" || Word == "__asm" || Word == "__asm__";
}

/// The tokens that come from no `#include`.
std::vector<CpuToken> mainFileTokens(std::string_view Preprocessed);

/// Preprocessed, with the replacements that its Tokens ask for.
std::string applyReplacements(std::string_view Preprocessed,
                              const std::vector<CpuToken> &Tokens);

} // namespace pragmatune

#endif
