#include "pragmas/lower/Reach.h"

#include "pragmas/lower/Macros.h"
#include "pragmas/parse/Libraries.h"

#include <clang/AST/DeclTemplate.h>

using namespace clang;

namespace pragmatune {
namespace {

SourceRange extentOf(const NamedDecl &D) {
  // An enumerator counts on from those before it.
  if (const auto *Enumerator = dyn_cast<EnumConstantDecl>(&D);
      Enumerator && !Enumerator->getInitExpr())
    return cast<EnumDecl>(D.getDeclContext())->getSourceRange();
  const TemplateDecl *Template = D.getDescribedTemplate();
  return Template ? Template->getSourceRange() : D.getSourceRange();
}

bool hasNoPartInTypes(const Decl &D) {
  const FunctionDecl *Function = D.getAsFunction();
  return Function && !Function->isConstexpr() && Function->getBody() &&
         !Function->getDeclaredReturnType()->getContainedAutoType();
}

class Walker {
public:
  explicit Walker(Model &File, bool OnlyTypes = false)
      : File(File), Parse(File.parse()), OnlyTypes(OnlyTypes) {}

  void add(TokenSpan Run, SourceLocation Where) {
    for (std::size_t I = 0; I < Run.size(); ++I)
      if (OnlyTypes && Run[I] == "#" && I + 1 < Run.size() &&
          isListed(Run[I + 1].Text, "if* el*"))
        I += addCondition(Run.drop_front(I));
      else if (Run[I].isIdentifier() && Seen.emplace(Run[I].Text, Where).second)
        Pending.emplace_back(Run[I].Text, Where);
  }

  void add(const Declaration &D) {
    if (!Visited.insert(&D).second)
      return;
    const SourceRange Extent = extentOf(*D.Node);
    Result.addChoices(File, D.Node->getNameAsString());
    Tokens Run = Parse.lex(Extent);
    if (const auto *Class = dyn_cast<RecordDecl>(D.Node); Class && OnlyTypes)
      for (const Decl *Member : Class->decls())
        if (hasNoPartInTypes(*Member) && !Member->getLocation().isMacroID())
          std::erase_if(Run, [&](const Token &T) {
            return Parse.sources().isPointWithin(
                T.Location, Member->getLocation(), Member->getEndLoc());
          });
    add(Run, Parse.sources().getExpansionLoc(Extent.getEnd()));
  }

  Reach finish() {
    while (!Pending.empty()) {
      const auto [Word, Where] = Pending.back();
      Pending.pop_back();
      visit(Word, Where);
    }
    return std::move(Result);
  }

private:
  /// Run starts with a conditional directive. Returns how many of its tokens
  /// after the first are dealt with.
  std::size_t addCondition(TokenSpan Run) {
    const Place Line = Parse.place(Run[0].Location);
    const TokenSpan Directive = Run.take_while(
        [&](const Token &T) { return Parse.place(T.Location) == Line; });
    if (Directive.size() == Run.size())
      return 0;
    const std::optional<Expr> When =
        tunedPresence(File, Run[Directive.size()].Location);
    if (When)
      Result.add(*When);
    return When ? Directive.size() - 1 : 0;
  }

  void visit(const std::string &Word, SourceLocation Where) {
    const bool IsNew = Result.Words.insert(Word).second;
    for (const BoundTunable *T : File.Tunables)
      if (T->isMacro() && T->Identifier == Word)
        return Result.add(Expr::name(T->Param.Name));
      else if (T->Identifier == Word && T->hasCopies())
        Result.add(Expr::name(T->Param.Name));
    for (const RawDirective &Macro : Parse.branches().definitions(Word)) {
      if (const auto When = tunedPresence(File, Macro.Location))
        Result.add(*When);
      add(Parse.withMarks(Macro.Body), Where);
    }
    const Declarations &Index = Parse.declarations();
    for (const Declaration *D : Index.named(Word)) {
      const NamedDecl &Node = *D->Node;
      if ((Node.getParentFunctionOrMethod() && !Index.inScope(*D, Where)) ||
          Node.isTemplateParameter() || (OnlyTypes && hasNoPartInTypes(Node)))
        continue;
      if (const BoundTunable *T = File.tunable(Node)) {
        Result.add(Expr::name(T->Param.Name));
      } else if (isConstant(Node) || isa<TypeDecl, FunctionDecl>(Node)) {
        add(*D);
        if (IsNew)
          for (const RawDirective &Line : Parse.branches().declarations(Word))
            if (tunedPresence(File, Line.Location))
              add(Line.Body, Where);
      }
    }
  }

  Model &File;
  Snapshot &Parse;
  bool OnlyTypes;
  Reach Result;
  std::set<std::pair<std::string, SourceLocation>> Seen;
  std::set<const Declaration *> Visited;
  std::vector<std::pair<std::string, SourceLocation>> Pending;
};

} // namespace

void Reach::add(const Expr &Factor) {
  const std::string Text = Factor.str();
  if (llvm::none_of(Factors, [&](const Expr &E) { return E.str() == Text; }))
    Factors.push_back(Factor);
}

void Reach::addChoices(Model &File, const std::string &Name) {
  const auto Add = [&](SourceLocation Location) {
    if (const std::optional<Expr> When = tunedPresence(File, Location))
      add(*When);
  };
  for (const RawDirective &Line : File.parse().branches().declarations(Name))
    Add(Line.Location);
  for (const Declaration *D : File.parse().declarations().named(Name))
    Add(D->Location);
}

Reach reach(Model &File, TokenSpan Run, SourceLocation Where) {
  Walker Walk(File);
  Walk.add(Run, File.parse().sources().getExpansionLoc(Where));
  return Walk.finish();
}

Reach reachOfTypes(Model &File, TokenSpan Run, SourceLocation Where) {
  Walker Walk(File, /*OnlyTypes=*/true);
  Walk.add(Run, File.parse().sources().getExpansionLoc(Where));
  return Walk.finish();
}

Reach reach(Model &File, const Declaration &D) {
  Walker Walk(File);
  Walk.add(D);
  return Walk.finish();
}

} // namespace pragmatune
