#include "runtime/backend/cpu/Tokens.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

namespace pragmatune {
namespace {

bool isDigit(char C) { return C >= '0' && C <= '9'; }

bool isWordCharacter(char C) {
  auto Byte = static_cast<unsigned char>(C);
  return std::isalnum(Byte) || C == '_' || C == '$' || Byte >= 0x80;
}

std::size_t quotedLength(std::string_view Text) {
  std::size_t End = 1;
  while (End < Text.size() && Text[End] != Text[0] && Text[End] != '\n')
    End += Text[End] == '\\' ? 2 : 1;
  return std::min(End + 1, Text.size());
}

std::size_t rawStringLength(std::string_view Text) {
  std::string Close = fmt::format("){}\"", Text.substr(1, Text.find('(') - 1));
  std::size_t End = Text.find(Close);
  return End == Text.npos ? Text.size() : End + Close.size();
}

std::size_t tokenLength(std::string_view Text) {
  if (Text[0] == '"' || Text[0] == '\'')
    return quotedLength(Text);
  std::size_t End = 0;
  while (End < Text.size() && (isWordCharacter(Text[End]) ||
                               (isDigit(Text[0]) && Text[End] == '\'')))
    ++End;
  if (Text.substr(0, End).ends_with('R') && Text.substr(End).starts_with('"'))
    return End + rawStringLength(Text.substr(End));
  return std::max<std::size_t>(End, 1);
}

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
    File = Directive.substr(Quote, quotedLength(Directive.substr(Quote)));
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
