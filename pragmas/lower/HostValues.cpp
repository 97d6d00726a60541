#include "pragmas/lower/HostValues.h"

#include "pragmas/extract/Call.h"
#include "pragmas/lower/Macros.h"
#include "pragmas/lower/Probes.h"
#include "pragmas/lower/Reader.h"
#include "pragmas/lower/Terms.h"
#include "runtime/support/Text.h"

#include <clang/AST/Attr.h>

using namespace clang;

namespace pragmatune {
namespace {

struct HostCall {
  /// The function, or the class whose constructor it is.
  const Declaration *Callee = nullptr;
  TokenSpan TemplateArguments;
  std::vector<TokenSpan> Arguments;
};

bool runsOnHost(const NamedDecl &D) {
  if (const auto *Class = dyn_cast<CXXRecordDecl>(&D))
    return Class->isThisDeclarationADefinition() &&
           Class->hasUserDeclaredConstructor();
  const auto *Function = dyn_cast<FunctionDecl>(&D);
  return Function && Function->isThisDeclarationADefinition() && !isKernel(D) &&
         (!D.hasAttr<CUDADeviceAttr>() || D.hasAttr<CUDAHostAttr>());
}

std::optional<HostCall> findCall(const Scope &S, TokenSpan Run) {
  const std::optional<Token> Name = takeName(Run);
  if (!Name || Run.empty() || S.File.dialect() == Language::OpenCL)
    return std::nullopt;
  HostCall Call{
      S.parse().declarations().nearest(Name->Text, S.Where, runsOnHost)};
  if (Run[0] == "<")
    Call.TemplateArguments = Run.take_front(templateEnd(Run, 0).value_or(0));
  Run = Run.drop_front(Call.TemplateArguments.size());
  if (!Call.Callee || Run.size() < 2 || Run[0] != "(" ||
      closingBracket(Run, 0) != Run.size() - 1)
    return std::nullopt;
  if (Run.size() > 2)
    Call.Arguments = commaList(Run.drop_front().drop_back(), Run[0].Location);
  return Call;
}

} // namespace

bool isHostCall(const Scope &S, TokenSpan Run) {
  return findCall(S, Run).has_value();
}

HostValue lowerHostCall(const Scope &S, const Extractor &Cutter, TokenSpan Run,
                        QualType Wanted, std::vector<Extract> &Cuts) {
  const HostCall Call = findCall(S, Run).value_or(HostCall());
  const ASTContext &Context = S.parse().context();
  const auto *Function = dyn_cast<FunctionDecl>(Call.Callee->Node);
  const bool IsOnlyOne =
      Function && S.parse()
                          .declarations()
                          .named("::" + Call.Callee->QualifiedName, runsOnHost)
                          .size() == 1;
  if (IsOnlyOne && !Function->isVariadic() && !Function->isTemplated() &&
      (Call.Arguments.size() > Function->getNumParams() ||
       Call.Arguments.size() < Function->getMinRequiredArguments()))
    reject(Run[0].Location, "'{}' takes {}", Call.Callee->QualifiedName,
           plural(Function->getNumParams(), "argument"));

  HostValue Result;
  std::vector<std::string> Passed;
  for (const auto [I, Given] : llvm::enumerate(Call.Arguments)) {
    const Expr Operand = lowerChecked(S, Given);
    Result.Operands.push_back(Operand.str());
    std::string Text =
        fmt::format("pragmatune_{}[{}]",
                    isRealValued(S.File, Operand) ? "reals" : "integers", I);
    // Without the parameter's type, an `int` is what a launch would pass.
    const QualType Type =
        IsOnlyOne && I < Function->getNumParams()
            ? Function->getParamDecl(I)->getType().getNonReferenceType()
            : QualType();
    if (!Type.isNull() && !Type->isDependentType() && Type->isScalarType())
      Text = fmt::format("({}){}", spellCanonical(Type, Context), Text);
    else if (!isRealValued(S.File, Operand))
      Text = "(int)" + Text;
    Passed.push_back(std::move(Text));
  }
  const SourceText Use = fmt::format(
      "{} pragmatune_value = {}{}({})",
      Wanted->isRecordType() ? "auto" : spellCanonical(Wanted, Context),
      Call.Callee->QualifiedName,
      codeOf(S, expandMacros(S, Call.TemplateArguments)).Text,
      fmt::join(Passed, ", "));
  if (Function && Wanted->isRecordType() &&
      !Function->getReturnType()->isDependentType() &&
      !Context.hasSameUnqualifiedType(Function->getReturnType(), Wanted))
    reject(Run[0].Location, "'{}' gives a '{}', where a '{}' is needed",
           Call.Callee->QualifiedName, Function->getReturnType().getAsString(),
           Wanted.getUnqualifiedType().getAsString());
  const Extract &Cut =
      Cuts.emplace_back(Cutter.hostFunction(*Call.Callee->Node, Use));
  if (Cutter.reportErrors(Cut))
    throw SourceError{};
  Result.Entry = "pragmatune_compute";
  Result.Code = Cut.Code;
  Result.Code.Text += fmt::format(
      "extern \"C\" void {}(const long long *pragmatune_integers, const double "
      "*pragmatune_reals, void *pragmatune_result) {{\n  {};\n"
      "  __builtin_memcpy(pragmatune_result, &pragmatune_value, sizeof "
      "pragmatune_value);\n}}\n",
      Result.Entry, Use);
  return Result;
}

} // namespace pragmatune
