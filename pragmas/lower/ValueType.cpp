#include "pragmas/lower/ValueType.h"

#include "pragmas/lower/Macros.h"
#include "pragmas/lower/Types.h"

using namespace clang;

namespace pragmatune {
namespace {

bool namesType(const Scope &S, TokenSpan Run) {
  return !Run.empty() && isType(S, expandMacros(S, Run));
}

/// Whether a cast before Run would apply to all of it.
bool isOneOperand(TokenSpan Run) {
  Run = Run.drop_front(!Run.empty() && Run[0] == "-");
  if (Run.size() == 1)
    return true;
  takeName(Run);
  return Run.empty() ||
         (Run[0] == "(" && closingBracket(Run, 0) == Run.size() - 1);
}

/// Keeps a cast that applies to the whole of Written, and tells whether there
/// is one.
bool keepCast(const Scope &S, TokenSpan Written, EditSite &Site) {
  if (const std::size_t Close = closingBracket(Written, 0); Written[0] == "(") {
    if (Close + 1 >= Written.size() ||
        !namesType(S, Written.slice(1, Close - 1)) ||
        !isOneOperand(Written.drop_front(Close + 1)))
      return false;
    Site.Before = spelling(Written.take_front(Close + 1));
    return true;
  }
  const TokenSpan Type =
      Written.take_until([](const Token &T) { return T == "(" || T == "{"; });
  if (Type.empty() || Type.size() == Written.size() ||
      closingBracket(Written, Type.size()) != Written.size() - 1 ||
      (Type[0] != "static_cast" && !namesType(S, Type)))
    return false;
  Site.Before = spelling(Written.take_front(Type.size() + 1));
  Site.After = Written.back().Text;
  return true;
}

/// Whether T is an operator, or a literal that a plain number has the type of.
bool isPlain(const Token &T) {
  int Number = 0;
  const StringRef Text = T.Text;
  return T.Kind == Token::Class::Punctuation || T == "true" || T == "false" ||
         (T.Kind == Token::Class::Number &&
          (!Text.getAsInteger(0, Number) ||
           (Text.contains('.') && !llvm::isAlpha(Text.back()))));
}

/// Has Clang work out the type of Run, and returns the suffix of its literals.
std::string suffixOfType(const Scope &S, TokenSpan Run) {
  Model &File = S.File;
  const std::unique_ptr<Snapshot> Parse =
      File.variant({}, fmt::format("typedef __typeof__({}) pragmatune_type;\n",
                                   spelling(Run)));
  const auto *Alias =
      dyn_cast_or_null<TypedefNameDecl>(Parse->global("pragmatune_type"));
  const auto *Type = Alias && !Alias->isInvalidDecl()
                         ? Alias->getUnderlyingType()->getAs<BuiltinType>()
                         : nullptr;
  switch (Type ? Type->getKind() : BuiltinType::Int) {
  case BuiltinType::UInt:
    return "u";
  case BuiltinType::Long:
    return "l";
  case BuiltinType::ULong:
    return "ul";
  case BuiltinType::LongLong:
    return "ll";
  case BuiltinType::ULongLong:
    return "ull";
  case BuiltinType::Float:
    return "f";
  default:
    return "";
  }
}

/// Returns Run as code for the end of the file, where a local constant that it
/// names is out of scope and so stands as a value of its type.
Tokens withoutLocals(const Scope &S, Tokens Run) {
  for (Token &T : Run)
    if (const Declaration *D =
            T.isIdentifier()
                ? S.parse().declarations().visible(T.Text, S.Where, isConstant)
                : nullptr)
      if (const QualType Type =
              cast<ValueDecl>(D->Node)->getType().getCanonicalType();
          D->Node->getParentFunctionOrMethod() && Type->isBuiltinType())
        T.Text =
            fmt::format("(({})1)", Type.getUnqualifiedType().getAsString());
  return Run;
}

} // namespace

void keepValueType(const Scope &S, TokenSpan Written, bool Deduced,
                   EditSite &Site) {
  Written = withoutBrackets(Written);
  if (!Site.After.empty() || keepCast(S, Written, Site) || !Deduced)
    return;
  // Most values are plain arithmetic, which needs no further parse.
  if (const Tokens Expanded = expandMacros(S, Written);
      !llvm::all_of(Expanded, isPlain))
    Site.After = suffixOfType(S, withoutLocals(S, Expanded));
}

} // namespace pragmatune
