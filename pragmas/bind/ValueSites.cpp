#include "pragmas/bind/ValueSites.h"

#include "runtime/support/Lexer.h"

#include <llvm/ADT/StringExtras.h>

namespace pragmatune {
namespace {

using llvm::StringRef;

class SiteList {
public:
  SiteList(const std::string &Path, std::string_view Bytes,
           const SiteQuery &Wanted)
      : Path(Path), Bytes(Bytes), Wanted(Wanted) {}

  /// Adds the value that Rest starts with, if it starts with one.
  void add(ValueSite::Kind Of, StringRef Rest) {
    // A host names an OpenCL kernel in a string.
    const bool IsQuoted = Rest.consume_front("\"");
    // The scopes that the values share stay as they are.
    StringRef Name = Rest.take_while([](char C) {
                           return llvm::isAlnum(C) || C == '_' || C == ':';
                         })
                         .rtrim(':');
    while (Name.contains("::") &&
           !Wanted.Words.contains(std::string_view(Name)))
      Name = Name.split("::").second;
    const std::size_t Sign = Rest.starts_with("-");
    const StringRef Word =
        Wanted.Words.contains(std::string_view(Name))
            ? Name
            : Rest.take_front(Rest.size() == Sign
                                  ? 0
                                  : Sign + tokenLength(Rest.drop_front(Sign)));
    const StringRef Unsigned = Word.substr(Sign);
    const bool IsLiteral =
        Word == "true" || Word == "false" ||
        (!Unsigned.empty() && (llvm::isDigit(Unsigned[0]) ||
                               (Unsigned[0] == '.' && Unsigned.size() > 1)));
    if (IsLiteral ? !IsQuoted : Wanted.Words.contains(std::string_view(Word)))
      Found.push_back({Of,
                       Word.str(),
                       {.File = Path,
                        .Offset = std::size_t(Word.data() - Bytes.data()),
                        .Length = Word.size(),
                        .After = literalSuffix(Unsigned),
                        .IsCopy = true}});
  }

  /// Adds the values of build options and of definitions inside a string.
  void addOptions(StringRef Literal) {
    for (const std::string &Start :
         {"-D" + Wanted.Name + "=", "-D " + Wanted.Name + "=",
          "#define " + Wanted.Name + " "})
      for (std::size_t At = Literal.find(Start); At != Literal.npos;
           At = Literal.find(Start, At + 1))
        if (const StringRef Rest = Literal.drop_front(At + Start.size());
            !Rest.starts_with("\""))
          add(ValueSite::Kind::Option, Rest);
  }

  std::vector<ValueSite> Found;

private:
  const std::string &Path;
  std::string_view Bytes;
  const SiteQuery &Wanted;
};

bool isMarkOf(StringRef Comment, StringRef Name) {
  if (!Comment.consume_front("/*") || !Comment.consume_back("*/"))
    return false;
  Comment = Comment.trim();
  return Comment.consume_back("=") && Comment.trim() == Name;
}

/// Most files have nothing like a mark, and need not be cut into tokens.
bool mayHaveMarks(StringRef Bytes) {
  for (std::size_t At = Bytes.find("*/"); At != Bytes.npos;
       At = Bytes.find("*/", At + 2))
    if (Bytes.take_front(At).rtrim().ends_with("="))
      return true;
  return false;
}

} // namespace

std::string literalSuffix(std::string_view Literal) {
  const StringRef Text = Literal;
  if (Text.empty() || (!llvm::isDigit(Text[0]) && Text[0] != '.'))
    return "";
  const bool Hexadecimal = Text.starts_with_insensitive("0x");
  return Text.substr(Text.rtrim(Hexadecimal ? "uUlL" : "uUlLfFhH").size())
      .str();
}

std::vector<ValueSite> findMarks(const std::string &Path,
                                 std::string_view Bytes,
                                 const SiteQuery &Wanted) {
  SiteList Sites(Path, Bytes, Wanted);
  for (StringRef Rest = mayHaveMarks(Bytes) ? Bytes : ""; !Rest.empty();) {
    const StringRef Word = Rest.take_front(tokenLength(Rest));
    Rest = Rest.drop_front(Word.size());
    if (isMarkOf(Word, Wanted.Name))
      Sites.add(ValueSite::Kind::Mark, Rest.ltrim());
  }
  return std::move(Sites.Found);
}

std::vector<ValueSite> findHostDefinitions(const std::string &Path,
                                           std::string_view Bytes,
                                           const SiteQuery &Wanted) {
  SiteList Sites(Path, Bytes, Wanted);
  for (const std::vector<std::string_view> &Line : tokenLines(Bytes)) {
    const auto At = [&](std::size_t I) {
      return I < Line.size() ? Line[I] : std::string_view();
    };
    const bool Defines = At(0) == "#" && At(1) == "define";
    for (std::size_t I = 0; I < Line.size() && (Defines || At(0) != "#"); ++I) {
      if (Line[I].ends_with('"') || Line[I].ends_with('\''))
        Sites.addOptions(Line[I]);
      const bool IsMacro = Defines && I == 2;
      if (Line[I] != Wanted.Name || (!IsMacro && At(I + 1) != "=") ||
          At(I - 1) == "." || At(I - 1) == ">")
        continue;
      std::size_t Value = I + (IsMacro ? 1 : 2);
      Value += At(Value) == "(";
      // Only a whole value can be replaced.
      if (const std::string_view Next = At(Value + 1);
          Value < Line.size() &&
          (Next.empty() || StringRef(";,)}#").contains(Next[0])) &&
          (Next != ")" || At(Value + 2).empty() || At(Value + 2) == ";"))
        Sites.add(ValueSite::Kind::Definition, Line[Value]);
    }
  }
  return std::move(Sites.Found);
}

} // namespace pragmatune
