// The check `second-definition`.

#include "pragmas/lint/Reviewers.h"
#include "pragmas/lower/Terms.h"

using namespace clang;

namespace pragmatune {

void assumeOneDefinition(const ReviewedKernel &Kernel, Review &Into) {
  const Snapshot &Parse = Kernel.parse();
  Model &File = Kernel.Use.Clauses.File;
  for (const BoundTunable *T : File.Tunables) {
    if (T->Sites.empty() || T->IsSize || !T->Use.InLaunch)
      continue;
    // One with another value is taken to mean something else.
    const auto Assume = [&](const std::optional<Value> &Copy,
                            SourceLocation Location) {
      const Token Name{Token::Class::Identifier, T->Identifier, Location};
      if (Copy != T->Param.Default)
        return;
      Into.Assumptions.push_back(
          {Kernel.Use.Name,
           Expr::apply(Op::Equal,
                       {Expr::name(T->Param.Name), Expr::literal(*Copy)})
               .str(),
           {"second-definition", Kernel.rangeOf(Name),
            fmt::format("this second definition of '{}' stays {{}}",
                        T->Identifier)},
           {Expr::literal(*Copy).str()}});
    };
    const auto IsSite = [&](TokenSpan Run) {
      const FileRange Range = Kernel.rangeOf(Run);
      return llvm::any_of(T->Sites, [&](const EditSite &Site) {
        return Site.File == Range.File && Site.Offset >= Range.Offset &&
               Site.Offset <= Range.Offset + Range.Length;
      });
    };
    for (const HostLaunch &Host : Kernel.HostLaunches) {
      const SourceLocation At = Host.Kernel.Location;
      if (const MacroInfo *Macro = Parse.visibleMacro(T->Identifier, At)) {
        const Tokens Body = Parse.body(*Macro);
        if (const std::optional<Expr> Copy = Kernel.lower(Body, At);
            Copy && isLiteral(*Copy) && T->Flag.empty() &&
            Parse.isUsers(Macro->getDefinitionLoc()) && !IsSite(Body))
          Assume(Copy->value(), Macro->getDefinitionLoc());
      } else if (const Declaration *D =
                     Parse.declarations().visible(T->Identifier, At);
                 D && !File.tunable(*D->Node) && isConstant(*D->Node)) {
        const Tokens Written = Parse.lex(D->Node->getSourceRange());
        if (llvm::count(Written, T->Identifier) == 1)
          Assume(constantValue(*D->Node), D->Location);
      }
    }
  }
}

} // namespace pragmatune
