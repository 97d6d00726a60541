#include "runtime/backend/opencl/Join.h"

#include "runtime/support/Lexer.h"
#include "runtime/support/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <vector>

namespace pragmatune {
namespace {

using Tokens = std::vector<std::string_view>;

bool isAnyOf(std::string_view Token, const Tokens &Those) {
  return std::ranges::count(Those, Token) > 0;
}

/// What a text puts into the scope of its file.
class Scope {
public:
  std::set<std::string_view> Declared, Macros, Tested;

  /// False for a directive whose effect may outlast the text.
  bool readDirective(const Tokens &Line) {
    const std::string_view Name = Line.size() > 1 ? Line[1] : "";
    if (isAnyOf(Name, {"define", "undef"}) && Line.size() > 2)
      Macros.insert(Line[2]);
    // A condition may reach a name through a macro's body, where only
    // `defined` tells a macro from a word.
    if (Name.starts_with("if") || Name.starts_with("elif") ||
        isAnyOf("defined", Line))
      Tested.insert(Line.begin(), Line.end());
    if (Name == "pragma")
      return Depth > 0 || Line.back() == "enable";
    return !Name.starts_with("include");
  }

  void readCode(std::string_view Token) {
    const bool EndsName =
        Depth == 0 ? !InValue && isAnyOf(Token, {"(", "[", "{", "=", ",", ";",
                                                 "__attribute__"})
                   : Depth == 1 && InEnum && isAnyOf(BeforeLast, {"{", ","});
    if (EndsName && isOwnName(Last))
      Declared.insert(Last);
    Depth += isAnyOf(Token, {"(", "[", "{"}) - isAnyOf(Token, {")", "]", "}"});
    if (Depth == 0) {
      InValue = Token == "=" || (InValue && Token != "," && Token != ";");
      InEnum = Token == "enum" || (InEnum && isWordCharacter(Token[0]));
    }
    BeforeLast = Last;
    Last = Token;
  }

private:
  /// Whatever stands before an attribute may be part of a type.
  static bool isOwnName(std::string_view Word) {
    return isIdentifier(Word) && !Word.starts_with("__") &&
           !isAnyOf(Word, {"struct", "union", "enum", "typedef", "kernel",
                           "void", "static", "inline", "const", "constant",
                           "int", "float", "double", "_Static_assert"});
  }

  int Depth = 0;
  bool InValue = false, InEnum = false;
  std::string_view Last, BeforeLast;
};

} // namespace

std::optional<std::string> isolated(std::string_view Text,
                                    std::string_view Suffix) {
  // A renamed overload of a built-in function would hide the others.
  for (const std::string_view Word : {"overloadable", "_Pragma", "__COUNTER__"})
    if (Text.find(Word) != Text.npos)
      return std::nullopt;
  const std::string Spliced =
      replaceAll(replaceAll(std::string(Text), "\\\r\n", ""), "\\\n", "");
  Scope Found;
  for (const Tokens &Line : tokenLines(Spliced))
    if (Line.empty() || Line[0] != "#")
      for (const std::string_view Token : Line)
        Found.readCode(Token);
    else if (!Found.readDirective(Line))
      return std::nullopt;

  std::string Before, After;
  Found.Declared.insert(Found.Macros.begin(), Found.Macros.end());
  for (const std::string_view Name : Found.Declared) {
    Before += fmt::format("#pragma push_macro(\"{}\")\n", Name);
    After += fmt::format("#pragma pop_macro(\"{}\")\n", Name);
    if (Found.Macros.contains(Name))
      continue;
    if (Found.Tested.contains(Name))
      return std::nullopt;
    Before += fmt::format("#undef {0}\n#define {0} {0}{1}\n", Name, Suffix);
  }
  return fmt::format("{}{}\n\n{}", Before, Text, After);
}

} // namespace pragmatune
