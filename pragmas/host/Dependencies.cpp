#include "pragmas/host/Dependencies.h"

#include "runtime/support/Lexer.h"

#include <algorithm>
#include <map>

namespace pragmatune {
namespace {

using Words = std::span<const std::string_view>;

/// Returns Rest up to the end of its statement, or of a declarator's value.
Words valueIn(Words Rest) {
  int Depth = 0;
  std::size_t End = 0;
  for (; End < Rest.size() && Rest[End] != ";"; ++End) {
    const std::string_view Word = Rest[End];
    Depth += (Word == "(" || Word == "[" || Word == "{") -
             (Word == ")" || Word == "]" || Word == "}");
    if (Depth < 0 || (Depth == 0 && Word == ","))
      break;
  }
  return Rest.first(End);
}

/// Returns what the name at the start of Rest gets there, if anything.
Words valueGiven(Words Rest, bool IsDeclared) {
  Rest = Rest.subspan(1);
  if (IsDeclared && !Rest.empty() && (Rest[0] == "(" || Rest[0] == "{"))
    return valueIn(Rest);
  // Members and elements count as the whole.
  while (Rest.size() > 2 && (Rest[0] == "." || Rest[0] == "["))
    Rest = Rest.subspan(std::min(
        Rest.size(), Rest[0] == "." ? 2 : 2 + valueIn(Rest.subspan(1)).size()));
  // A lexer may give an operator such as `+=` whole or in parts.
  std::string Operator;
  for (; !Rest.empty() && Operator.size() < 3 && !Operator.ends_with('=') &&
         Rest[0].find_first_not_of("+-*/%<>=") == std::string_view::npos;
       Rest = Rest.subspan(1))
    Operator += Rest[0];
  const bool Assigns = Operator.ends_with('=') && Operator != "==" &&
                       Operator != "<=" && Operator != ">=" && !Rest.empty() &&
                       Rest[0] != "=";
  return Assigns ? valueIn(Rest) : Words();
}

} // namespace

void appendStatements(std::vector<std::string_view> &Code,
                      std::string_view Bytes) {
  for (std::vector<std::string_view> &Line : tokenLines(Bytes)) {
    if (!Line.empty() && Line[0] == "#") {
      // The parameters of a macro then count as a part of its value.
      if (Line.size() > 3 && Line[1] == "define")
        Line.insert(Line.begin() + 3, "=");
      Line.emplace_back(";");
    }
    Code.insert(Code.end(), Line.begin(), Line.end());
  }
}

std::optional<Value> literalOf(std::string_view Word) {
  if (Word.empty() || !std::isdigit(static_cast<unsigned char>(Word[0])))
    return std::nullopt;
  return std::strtoll(std::string(Word).c_str(), nullptr, 0);
}

bool hasLiteral(const std::set<std::string_view> &Words, const Value &Number) {
  const auto *Integer = std::get_if<std::int64_t>(&Number);
  return Integer && *Integer > 1 &&
         std::ranges::any_of(Words, [&](std::string_view Word) {
           return literalOf(Word) == Number;
         });
}

std::set<std::string_view> wordsBehind(Words Value, Words Code) {
  std::multimap<std::string_view, std::size_t> Places;
  for (std::size_t I = 0; I < Code.size(); ++I)
    if (isIdentifier(Code[I]) && (I == 0 || Code[I - 1] != "."))
      Places.emplace(Code[I], I);
  std::set<std::string_view> Found;
  std::vector<std::string_view> Pending(Value.begin(), Value.end());
  while (!Pending.empty()) {
    const std::string_view Word = Pending.back();
    Pending.pop_back();
    if (!Found.insert(Word).second)
      continue;
    for (auto [At, End] = Places.equal_range(Word); At != End; ++At) {
      const std::size_t I = At->second;
      const Words Given = valueGiven(
          Code.subspan(I), I > 0 && (isIdentifier(Code[I - 1]) ||
                                     Code[I - 1] == "," || Code[I - 1] == ">"));
      Pending.insert(Pending.end(), Given.begin(), Given.end());
    }
  }
  return Found;
}

} // namespace pragmatune
