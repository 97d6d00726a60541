#include "pragmas/lower/GridSyncCondition.h"

#include "pragmas/extract/GridSync.h"
#include "pragmas/extract/Slice.h"
#include "pragmas/lower/Macros.h"
#include "pragmas/lower/Reach.h"
#include "pragmas/lower/Reader.h"
#include "pragmas/lower/Terms.h"

using namespace clang;

namespace pragmatune {
namespace {

constexpr std::size_t MostCases = 32;

/// Returns the conditions on tunables of Code's `#if`s and `if constexpr`s.
std::vector<Expr> choicesIn(const KernelUse &Use, const Slice &Code) {
  Snapshot &Parse = Use.Clauses.parse();
  const auto IsKept = [&](SourceLocation Location) {
    return Code.hasPiece(Code.Shape->Code.pieceAt(Location));
  };
  Reach Choices;
  for (const SourceLocation Start : Parse.branches().starts())
    if (const auto When = tunedPresence(Use.Clauses.File, Start);
        When && IsKept(Start))
      Choices.add(*When);
  for (const IfStmt *If : Parse.declarations().constexprIfs())
    if (IsKept(If->getBeginLoc()))
      if (const auto Taken =
              tryLower(Use.Clauses.inSource(If->getBeginLoc()),
                       Parse.lex(If->getCond()->getSourceRange())))
        Choices.add(truth(*Taken));
  return Choices.Factors;
}

} // namespace

ExprText gridSyncCondition(const KernelUse &Use, const Extract &Code) try {
  if (!Code.Kept->MayBeForeign.contains("this_grid"))
    return "";
  Model &File = Use.Clauses.File;
  const std::vector<Case> Cases =
      File.cases(choicesIn(Use, *Code.Kept), MostCases, Use.Written);
  Expr When = Expr::literal(false);
  for (const Case &C : Cases) {
    const std::unique_ptr<Snapshot> Other =
        &C == Cases.data() ? nullptr
                           : File.variant(C.Values, Use.epilogue(C.Values));
    if (const FunctionDecl *Kernel = Use.findIn(Other ? *Other : File.parse());
        Kernel && synchronizesGrid(*Kernel))
      When = either(When, C.When);
  }
  return isLiteral(When, false) ? "" : When.str();
} catch (const SourceError &) {
  // With too many cases, the default's answer serves for all.
  return synchronizesGrid(*Use.findIn(Use.Clauses.parse())) ? "true" : "";
}

} // namespace pragmatune
