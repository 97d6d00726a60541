#include "runtime/backend/cpu/Tokens.h"

#include "runtime/support/Lexer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

namespace pragmatune {
namespace {

bool isDigit(char C) { return C >= '0' && C <= '9'; }

struct Position {
  std::string_view File;
  unsigned Line = 1;
  int IncludeDepth = 0;

  /// Follows `# LINE "FILE" FLAGS`, where flag 1 enters a file and 2 leaves it.
  bool followMarker(std::string_view Directive) {
    std::size_t Quote = Directive.find('"');
    if (Quote == Directive.npos || Quote < 3 || !isDigit(Directive[2]))
      return false;
    std::from_chars(&Directive[2], &Directive[Quote], Line);
    --Line;
    File = Directive.substr(Quote, tokenLength(Directive.substr(Quote)));
    std::string_view Flags = Directive.substr(Quote + File.size());
    IncludeDepth += Flags.starts_with(" 1") - Flags.starts_with(" 2");
    return true;
  }
};

} // namespace

std::string CpuToken::location() const {
  std::string Name;
  for (std::size_t I = 1; I + 1 < File.size(); ++I) {
    const bool Escaped = File[I] == '\\';
    I += Escaped;
    if (!Escaped || !isDigit(File[I])) {
      Name += File[I];
      continue;
    }
    unsigned Byte = 0;
    I = std::from_chars(&File[I], &File[I] + 3, Byte, 8).ptr - File.data() - 1;
    Name += static_cast<char>(Byte);
  }
  return fmt::format("{}:{}", Name, Line);
}

std::vector<CpuToken> mainFileTokens(std::string_view Preprocessed) {
  std::vector<CpuToken> Tokens;
  Position At;
  for (std::string_view Rest = Preprocessed; !Rest.empty();) {
    std::string_view Text = Rest.substr(0, 1);
    if (!std::isspace(static_cast<unsigned char>(Rest[0]))) {
      bool WholeLine = Rest[0] == '#' || At.IncludeDepth > 0;
      Text = Rest.substr(0, WholeLine ? Rest.find('\n') : tokenLength(Rest));
      if (!(Rest[0] == '#' && At.followMarker(Text)) && At.IncludeDepth == 0)
        Tokens.push_back({Text, At.File, At.Line});
    }
    At.Line += std::ranges::count(Text, '\n');
    Rest.remove_prefix(Text.size());
  }
  return Tokens;
}

std::string applyReplacements(std::string_view Preprocessed,
                              const std::vector<CpuToken> &Tokens) {
  std::string Result;
  std::size_t Copied = 0;
  for (const CpuToken &Token : Tokens) {
    if (!Token.Replacement)
      continue;
    std::size_t Start = Token.Text.data() - Preprocessed.data();
    Result += Preprocessed.substr(Copied, Start - Copied);
    Result += *Token.Replacement;
    Copied = Start + Token.Text.size();
  }
  return Result += Preprocessed.substr(Copied);
}

} // namespace pragmatune
