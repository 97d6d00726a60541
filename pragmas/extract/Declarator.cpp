#include "pragmas/extract/Declarator.h"

#include "pragmas/parse/Libraries.h"

namespace pragmatune {
namespace {

/// These take parentheses, and declare nothing.
bool isAttribute(StringRef Text) {
  return isListed(Text, "__*__ __attribute __declspec _Pragma _Alignas");
}

class DeclaratorReader {
public:
  DeclaratorReader(ArrayRef<const RawToken *> Words,
                   llvm::function_ref<bool(StringRef)> IsMacro)
      : Words(Words), IsMacro(IsMacro) {}

  Declarator run() {
    for (std::size_t I = 0; I < Words.size() && !Result.IsFunction;)
      I = step(I);
    // A macro makes the name, as in `void NAME(load)(int i)`.
    if (Result.Names.empty() && !LastMacro.empty() && !Result.IsOperator)
      Result.Names.push_back(LastMacro);
    if (Result.IsFunction)
      Result.IsClass = Result.IsEnum = false;
    return std::move(Result);
  }

private:
  StringRef text(std::size_t I) const {
    return I < Words.size() ? Words[I]->Text : "";
  }

  std::size_t afterBrackets(std::size_t I) const {
    int Depth = 0;
    do
      Depth += nesting(text(I++));
    while (Depth > 0 && I < Words.size());
    return I;
  }

  std::size_t afterAngles(std::size_t I) const {
    int Depth = 0;
    do {
      const StringRef Text = text(I);
      if (Text == "<")
        ++Depth;
      else if (Text.find_first_not_of('>') == StringRef::npos)
        Depth -= Text.size();
      I = afterBrackets(I);
    } while (Depth > 0 && I < Words.size());
    return I;
  }

  /// A `<` in a default argument may be an operator. The header then ends at
  /// the first `>` that a declaration can follow.
  std::size_t afterTemplateHeader(std::size_t I) const {
    if (const std::size_t End = afterAngles(I); End < Words.size())
      return End;
    while (I + 1 < Words.size() &&
           !(text(I).ends_with(">") && Words[I + 1]->IsIdentifier))
      I = afterBrackets(I);
    return I + 1;
  }

  /// The first of Ends from I on that is in no brackets.
  std::size_t skipTo(std::size_t I, StringRef Ends) const {
    while (I < Words.size() && !(text(I).size() == 1 && Ends.contains(text(I))))
      I = afterBrackets(I);
    return I;
  }

  std::size_t afterInitializer(std::size_t I) const {
    while (I < Words.size() && text(I) != "," && text(I) != ";") {
      const bool MayBeTemplate = text(I) == "<" && Words[I - 1]->IsIdentifier;
      const std::size_t End = MayBeTemplate ? afterAngles(I) : Words.size();
      I = End < Words.size() ? End : afterBrackets(I);
    }
    return I;
  }

  void readFunction(std::size_t Open) {
    Result.IsFunction = true;
    const std::size_t End = afterBrackets(Open);
    for (std::size_t I = Open; I < End; ++I)
      if (Words[I]->isName() && !isListed(text(I + 1), ", ) ::"))
        Result.Parameters.push_back(text(I));
    Result.IsDeductionGuide = text(End) == "->" && Result.Names.size() == 1 &&
                              text(End + 1) == Result.Names[0] &&
                              !llvm::is_contained(Result.Specifiers, "auto");
    Result.HasBody = skipTo(End, "{") < Words.size();
  }

  void readEnumerators(std::size_t Open) {
    for (std::size_t I = Open + 1, End = afterBrackets(Open); I < End;
         I = afterBrackets(I))
      if (Words[I]->isName() && isListed(text(I + 1), ", = }") &&
          text(I - 1) != "=")
        Result.Names.push_back(text(I));
  }

  std::size_t readParentheses(std::size_t I) {
    const std::size_t End = afterBrackets(I);
    // As in `T (max)(T a, T b)`, which keeps a macro of that name away.
    if (End == I + 3 && Words[I + 1]->isName() && text(End) == "(") {
      Result.Names.push_back(text(I + 1));
      readFunction(End);
    }
    // A pointer to a function or to an array.
    if (text(I + 1) == "*" && nesting(text(End)) > 0) {
      Result.Names.push_back(text(End - 2));
      return afterBrackets(End);
    }
    return End;
  }

  /// The word at I is a name, and may be the one declared.
  std::size_t readName(std::size_t I) {
    const StringRef Name = text(I);
    const std::size_t After = text(I + 1) == "<" ? afterAngles(I + 1) : I + 1;
    const StringRef Next = text(After);
    if (Next == "::") {
      InStd = Scope.empty() ? Name == "std" : InStd;
      Scope = Name;
      return After + 1;
    }
    const StringRef Qualifier = std::exchange(Scope, "");
    if (Next == "(" && IsMacro(Name)) {
      const std::size_t End = afterBrackets(After);
      const bool NamesClass = I > 0 && isListed(text(I - 1), ClassKeys);
      LastMacro = Name;
      if (text(End) == "(" || (text(End) == "{" && !NamesClass))
        readFunction(text(End) == "(" ? End : After);
      return End;
    }
    const bool Declares =
        Next == "("
            ? text(After + 1) != "*" && text(afterBrackets(After)) != "("
            : Next.empty() || isListed(Next, "; , [ = { : final") ||
                  (isAttribute(Next) && text(After + 1) == "(");
    if (Declares && !IsMacro(Name)) {
      Result.Names.push_back(Name);
      Result.ExtendsStd |= InStd && !Qualifier.empty();
      if (Result.Qualifier.empty())
        Result.Qualifier = Qualifier;
    } else if (Declares) {
      LastMacro = Name;
    }
    if (Declares && Next == "(")
      readFunction(After);
    return After;
  }

  std::size_t step(std::size_t I) {
    const StringRef Text = text(I);
    if (Text == "template" && text(I + 1) == "<")
      return afterTemplateHeader(I + 1);
    if (Words[I]->IsIdentifier && Result.Names.empty())
      Result.Specifiers.push_back(Text);
    if (Text == "operator") {
      Result.IsOperator = true;
      Result.Qualifier = Scope;
      std::size_t Open = I + 2;
      while (Open < Words.size() && text(Open) != "(")
        ++Open;
      readFunction(std::min(Open, Words.size() - 1));
      return Open;
    }
    if (Words[I]->IsIdentifier && text(I + 1) == "(" && isAttribute(Text))
      return afterBrackets(I + 1);
    if (Words[I]->isName())
      return readName(I);
    if (isListed(Text, ClassKeys)) {
      Result.IsEnum |= Text == "enum";
      Result.IsClass = !Result.IsEnum;
      IsScoped = Result.IsEnum && Text != "enum";
    } else if (Text == "=") {
      if (!SawBraces)
        Result.IsClass = Result.IsEnum = false;
      return afterInitializer(I);
    } else if (Text == ":") {
      // Base classes, or the width of a bit-field.
      return skipTo(I, Result.IsClass ? "{;" : "{,;");
    } else if (Text == "{") {
      SawBraces = true;
      if (Result.IsEnum && !IsScoped)
        readEnumerators(I);
    } else if (Text == "(") {
      return readParentheses(I);
    }
    return afterBrackets(I);
  }

  static constexpr StringRef ClassKeys = "struct class union enum";

  ArrayRef<const RawToken *> Words;
  llvm::function_ref<bool(StringRef)> IsMacro;
  Declarator Result;
  /// What stands before the last `::`.
  StringRef Scope;
  StringRef LastMacro;
  bool InStd = false, IsScoped = false, SawBraces = false;
};

} // namespace

int nesting(StringRef Text) {
  if (Text.size() != 1)
    return 0;
  return StringRef("([{").contains(Text[0]) -
         StringRef(")]}").contains(Text[0]);
}

Declarator readDeclarator(ArrayRef<const RawToken *> Words,
                          llvm::function_ref<bool(StringRef)> IsMacro) {
  return DeclaratorReader(Words, IsMacro).run();
}

} // namespace pragmatune
