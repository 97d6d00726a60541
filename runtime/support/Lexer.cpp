#include "runtime/support/Lexer.h"

#include "runtime/support/Text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace pragmatune {
namespace {

bool isDigit(char C) { return C >= '0' && C <= '9'; }

/// Returns the position after the first Close from Start on, or Text's end.
std::size_t endOf(std::string_view Text, std::string_view Close,
                  std::size_t Start) {
  const std::size_t At = Text.find(Close, Start);
  return At == Text.npos ? Text.size() : At + Close.size();
}

std::size_t quotedLength(std::string_view Text) {
  std::size_t End = 1;
  while (End < Text.size() && Text[End] != Text[0] && Text[End] != '\n')
    End += Text[End] == '\\' ? 2 : 1;
  return End < Text.size() ? End + (Text[End] != '\n') : Text.size();
}

/// A number runs on as it does for the preprocessor, as in `1'000.5e-3f`.
std::size_t numberLength(std::string_view Text) {
  std::size_t End = 1;
  for (; End < Text.size(); ++End) {
    const char Next = Text[End];
    const bool IsExponentSign =
        (Next == '+' || Next == '-') &&
        std::string_view("eEpP").find(Text[End - 1]) != Text.npos;
    if (!isWordCharacter(Next) && Next != '.' && Next != '\'' &&
        !IsExponentSign)
      break;
  }
  return End;
}

} // namespace

bool isWordCharacter(char C) {
  const auto Byte = static_cast<unsigned char>(C);
  return std::isalnum(Byte) || C == '_' || C == '$' || Byte >= 0x80;
}

bool isIdentifier(std::string_view Token) {
  return !Token.empty() && !isDigit(Token[0]) &&
         std::ranges::all_of(Token, isWordCharacter);
}

std::size_t tokenLength(std::string_view Text) {
  if (Text.starts_with("//"))
    return std::min(Text.find_first_of("\r\n"), Text.size());
  if (Text.starts_with("/*"))
    return endOf(Text, "*/", 2);
  if (Text[0] == '"' || Text[0] == '\'')
    return quotedLength(Text);
  if (isDigit(Text[0]) ||
      (Text[0] == '.' && Text.size() > 1 && isDigit(Text[1])))
    return numberLength(Text);
  std::size_t End = 0;
  while (End < Text.size() && isWordCharacter(Text[End]))
    ++End;
  const std::string_view Rest = Text.substr(End);
  if (Text.substr(0, End).ends_with('R') && Rest.starts_with('"'))
    return endOf(Text, fmt::format("){}\"", Rest.substr(1, Rest.find('(') - 1)),
                 End);
  return std::max<std::size_t>(End, 1);
}

std::vector<std::vector<std::string_view>> tokenLines(std::string_view Text) {
  std::vector<std::vector<std::string_view>> Lines(1);
  Text.remove_prefix(textStart(Text));
  while (!Text.empty()) {
    const std::string_view Token = Text.substr(0, tokenLength(Text));
    Text.remove_prefix(Token.size());
    if (Token == "\n" || (Token == "\r" && !Text.starts_with('\n'))) {
      if (!Lines.back().empty() && Lines.back().back() == "\\")
        Lines.back().pop_back();
      else
        Lines.emplace_back();
    } else if (!std::isspace(static_cast<unsigned char>(Token[0])) &&
               !Token.starts_with("//") && !Token.starts_with("/*")) {
      Lines.back().push_back(Token);
    }
  }
  return Lines;
}

std::vector<IncludeLine> findIncludes(std::string_view Text) {
  std::vector<IncludeLine> Found;
  for (const std::vector<std::string_view> &Line : tokenLines(Text)) {
    if (Line.size() < 3 || Line[0] != "#" || Line[1] != "include" ||
        (Line[2] != "<" && !Line[2].starts_with('"')))
      continue;
    const std::size_t Start = Line[0].data() - Text.data(),
                      Open = Line[2].data() - Text.data(),
                      Close = Text.find_first_of(
                          Line[2] == "<" ? ">\r\n" : "\"\r\n", Open + 1);
    if (Close != Text.npos && (Text[Close] == '>' || Text[Close] == '"'))
      Found.push_back({Text.substr(Start, Close + 1 - Start),
                       Text.substr(Open, Close + 1 - Open)});
  }
  return Found;
}

} // namespace pragmatune
