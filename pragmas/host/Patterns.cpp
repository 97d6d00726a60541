#include "pragmas/host/Patterns.h"

#include <clang/AST/Attr.h>

using namespace clang;

namespace pragmatune {
namespace {

bool isDefinedFunction(const NamedDecl &D) {
  const auto *Function = dyn_cast<FunctionDecl>(&D);
  return Function && Function->isThisDeclarationADefinition() &&
         !Function->isTemplateInstantiation();
}

} // namespace

bool isDeviceFunction(const NamedDecl &D) {
  return isDefinedFunction(D) &&
         (D.getLangOpts().OpenCL || D.hasAttr<CUDADeviceAttr>() || isKernel(D));
}

bool isHostFunction(const NamedDecl &D) {
  return isDefinedFunction(D) && !isDeviceFunction(D);
}

std::vector<const FunctionDecl *> hostFunctions(const Snapshot &Parse) {
  std::vector<const FunctionDecl *> Found = Parse.declarations().functions();
  std::erase_if(Found,
                [](const FunctionDecl *D) { return !isHostFunction(*D); });
  return Found;
}

Tokens tokensOf(const Snapshot &Parse, const NamedDecl &D) {
  const SourceManager &Sources = Parse.sources();
  const SourceRange Extent = D.getSourceRange();
  Tokens Run = Parse.lex(Extent);
  for (const Directive &Line : Parse.directives())
    if (Line.End.isValid() &&
        Sources.isPointWithin(Line.Begin, Extent.getBegin(), Extent.getEnd()))
      std::erase_if(Run, [&](const Token &T) {
        return Line.Begin <= T.Location && T.Location < Line.End;
      });
  return Run;
}

std::vector<std::string_view> wordsOf(TokenSpan Run) {
  std::vector<std::string_view> Words;
  for (const Token &T : Run)
    Words.emplace_back(T.Text);
  return Words;
}

bool startsWith(TokenSpan Run, StringRef Pattern) {
  for (const StringRef Choices : llvm::split(Pattern, ' ')) {
    if (Run.empty() ||
        !llvm::is_contained(llvm::split(Choices, '|'), Run[0].Text))
      return false;
    Run = Run.drop_front();
  }
  return true;
}

bool contains(TokenSpan Run, StringRef Pattern) {
  for (; !Run.empty(); Run = Run.drop_front())
    if (startsWith(Run, Pattern))
      return true;
  return false;
}

TokenSpan inside(TokenSpan Run, std::size_t Open) {
  return Run.slice(Open + 1, closingBracket(Run, Open) - Open - 1);
}

TokenSpan firstExpression(TokenSpan Run) {
  std::size_t End = 0;
  for (; End < Run.size() && !startsWith(Run.drop_front(End), ",|;|)|]|}");
       ++End)
    if (startsWith(Run.drop_front(End), "(|[|{"))
      End = closingBracket(Run, End);
  return Run.take_front(End);
}

std::vector<ForLoop> forLoops(TokenSpan Run) {
  std::vector<ForLoop> Loops;
  for (; !Run.empty(); Run = Run.drop_front()) {
    if (!startsWith(Run, "for ("))
      continue;
    const TokenSpan Head = inside(Run, 1);
    const std::vector<TokenSpan> Parts = split(Head, ";");
    if (Parts.size() != 3 || Head.size() + 3 >= Run.size())
      continue;
    const TokenSpan Rest = Run.drop_front(Head.size() + 3);
    Loops.push_back({Parts[0], Parts[1], Parts[2],
                     Rest[0] == "{" ? inside(Rest, 0) : split(Rest, ";")[0]});
  }
  return Loops;
}

} // namespace pragmatune
