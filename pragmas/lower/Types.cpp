#include "pragmas/lower/Types.h"

#include "pragmas/lower/Names.h"
#include "pragmas/lower/Reach.h"
#include "pragmas/parse/Libraries.h"

#include <clang/AST/DeclTemplate.h>

using namespace clang;

namespace pragmatune {
namespace {

bool isBuiltInWord(const Token &T) {
  return isListed(T.Text,
                  "bool char short int long signed unsigned float double");
}

QualType builtInType(const ASTContext &Context, TokenSpan Words) {
  const auto Has = [&](StringRef Word) {
    return llvm::is_contained(Words, std::string_view(Word));
  };
  if (Has("bool"))
    return Context.BoolTy;
  if (Has("float") || Has("double"))
    return Has("float") ? Context.FloatTy : Context.DoubleTy;
  const QualType Signed = Has("char")    ? Context.SignedCharTy
                          : Has("short") ? Context.ShortTy
                          : Has("long")  ? Context.LongTy
                                         : Context.IntTy;
  return Has("unsigned") ? Context.getCorrespondingUnsignedType(Signed)
                         : Signed;
}

/// The declaration that Name has in the user's code, or else in any.
const NamedDecl *declarationOf(const Scope &S, const Token &Name,
                               Declarations::Filter Wanted) {
  const Declaration *Own =
      S.parse().declarations().nearest(Name.Text, S.Where, Wanted);
  return Own ? Own->Node : S.parse().global(Name.Text);
}

bool hasTemplate(const NamedDecl &D) { return D.getDescribedTemplate(); }

} // namespace

bool isTemplate(const Scope &S, const Token &Name) {
  const Meaning M = lookUp(S, Name);
  if (M.Given || M.Let || M.Tuned ||
      (M.Declared && !hasTemplate(*M.Declared->Node)))
    return false;
  const NamedDecl *D = declarationOf(S, Name, hasTemplate);
  return D ? hasTemplate(*D) || isa<TemplateDecl>(D)
           : Name.Text.starts_with("std::");
}

bool isType(const Scope &S, TokenSpan Run) {
  if (Run.size() > 1 && (Run[0] == "struct" || Run[0] == "const"))
    Run = Run.drop_front();
  if (!takeBuiltInType(Run).empty())
    return Run.empty();
  const std::optional<Token> Name = takeName(Run);
  if (!Name || (!Run.empty() && templateEnd(Run, 0) != Run.size()))
    return false;
  if (!Run.empty()) {
    const NamedDecl *D = declarationOf(S, *Name, hasTemplate);
    return isa_and_nonnull<TypeDecl, ClassTemplateDecl, TypeAliasTemplateDecl>(
        D);
  }
  const Meaning M = lookUp(S, *Name);
  if (M.Given || M.Let)
    return M.Given && M.Given->Spelt;
  if (M.Tuned)
    return M.Tuned->isType();
  return isListed(Name->Text, "half _Float16") ||
         isa_and_nonnull<TypeDecl>(M.Declared ? M.Declared->Node
                                              : S.parse().global(Name->Text));
}

TokenSpan takeBuiltInType(TokenSpan &Run) {
  const TokenSpan Words = Run.take_while(isBuiltInWord);
  Run = Run.drop_front(Words.size());
  return Words;
}

QualType takeFixedType(const Scope &S, TokenSpan &Run) {
  const ASTContext &Context = S.parse().context();
  if (const TokenSpan Words = takeBuiltInType(Run); !Words.empty())
    return builtInType(Context, Words);
  const std::optional<Token> Name = takeName(Run);
  if (!Name)
    return {};
  const Meaning M = lookUp(S, *Name);
  if (M.Given || M.Let || M.Tuned)
    return {};
  const auto *Type = dyn_cast_or_null<TypeDecl>(
      M.Declared ? M.Declared->Node : S.parse().global(Name->Text));
  if (!Type || Type->isInvalidDecl() || Type->isTemplated() ||
      Type->isTemplateParameter() ||
      (M.Declared && !reach(S.File, *M.Declared).Factors.empty()))
    return {};
  return Context.getTypeDeclType(Type);
}

QualType takeArithmeticType(const Scope &S, TokenSpan &Run) {
  if (S.Rules == Scope::Mode::Condition)
    return {};
  const QualType Type = takeFixedType(S, Run);
  return !Type.isNull() && (Type->isIntegralOrEnumerationType() ||
                            Type->isRealFloatingType())
             ? Type
             : QualType();
}

} // namespace pragmatune
